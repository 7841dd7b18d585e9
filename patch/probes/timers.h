/* Goes ahead of each source that `verify` times, whichever C or C++ that is written in. */
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((visibility("hidden"))) void dp_hybrid_start(unsigned change);
__attribute__((visibility("hidden"))) void dp_hybrid_stop(void);
#ifdef __cplusplus
}
#endif

/* Starting the threads is no cost of whichever change happens to run first. */
#ifdef _OPENMP
static __inline__ void dp_hybrid_start_threads(void) {
  static int started;
  if (started) return;
  started = 1;
#pragma omp parallel
  __asm__ volatile("");
}
#define dp_hybrid_start(change) (dp_hybrid_start_threads(), dp_hybrid_start(change))
#endif
