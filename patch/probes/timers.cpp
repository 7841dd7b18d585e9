// Sums the time that each change's code takes, and appends the sums to $DP_HYBRID_TIMES at exit.
// Only one timer runs at once, so code that is reached from within another change is not counted.
#include "patch/probes/timers.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace {

std::array<long long, 1U << 16U> gNanoseconds;
std::atomic<bool> gRunning;
unsigned gCurrent;
thread_local unsigned gNested;

long long now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}

[[gnu::destructor]] void writeTimes() {
  const char* path = std::getenv("DP_HYBRID_TIMES");
  std::FILE* file = path != nullptr ? std::fopen(path, "a") : nullptr;
  if (file == nullptr) return;
  for (unsigned change = 0; change < gNanoseconds.size(); ++change)
    if (gNanoseconds[change] > 0) std::fprintf(file, "%u %lld\n", change, gNanoseconds[change]);
  std::fclose(file);
}

} // namespace

void dp_hybrid_start(unsigned change) {
  if (gRunning.load(std::memory_order_relaxed) || gRunning.exchange(true)) {
    ++gNested;
    return;
  }
  gCurrent = change % gNanoseconds.size();
  gNanoseconds[gCurrent] -= now();
}

void dp_hybrid_stop() {
  if (gNested > 0) {
    --gNested;
    return;
  }
  gNanoseconds[gCurrent] += now();
  gRunning = false;
}
