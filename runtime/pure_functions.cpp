// Knows the library's mathematical functions when a program calls one through a pointer. Giving the
// program an instrumented stand-in would change the pointer's value, which it can see.
#include "runtime/runtime.h"

namespace dp::runtime {

/// A module takes the address of this function, which has no effects.
void notePure(const char* code) DP_EXPORT("note_pure");
/// The function mark if the code is instrumented or has been noted; otherwise 0.
channel::Word markOf(const char* code) DP_EXPORT("mark_of");

namespace {

/// A function that finds no room is taken for unknown code.
std::atomic<const char*> gPure[512];

} // namespace

void notePure(const char* code) {
  for (std::atomic<const char*>& entry : gPure)
    if (const char* found = nullptr; entry.compare_exchange_strong(found, code) || found == code)
      return;
}

channel::Word markOf(const char* code) {
  if (isInstrumented(code)) return channel::kFunctionMark;
  for (const std::atomic<const char*>& entry : gPure) {
    const char* known = entry.load(std::memory_order_relaxed);
    if (known == nullptr) break;
    if (known == code) return channel::kFunctionMark;
  }
  return 0;
}

} // namespace dp::runtime
