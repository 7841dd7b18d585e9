/* Goes ahead of each source that `verify` times, whichever C or C++ that is written in. */
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((visibility("hidden"))) void dp_hybrid_start(unsigned change);
__attribute__((visibility("hidden"))) void dp_hybrid_stop(void);
#ifdef __cplusplus
}
#endif
