// Preloaded into one plain run. Every look at a clock finds it further ahead, so whatever the
// program prints about time differs from the other runs, however coarsely it is rounded.
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <ctime>

namespace {

constexpr long kNanosecondsPerSecond = 1'000'000'000;
constexpr long kNanosecondsPerMicrosecond = 1000;
constexpr long kLeap = 1'234'567'891;

std::atomic<long> gAhead;

void leap(timespec& time) {
  const long nanoseconds = time.tv_nsec + (gAhead += kLeap);
  time = {time.tv_sec + nanoseconds / kNanosecondsPerSecond, nanoseconds % kNanosecondsPerSecond};
}

timeval read(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return {time.tv_sec, time.tv_nsec / kNanosecondsPerMicrosecond};
}

} // namespace

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (syscall(SYS_clock_gettime, clock, time) != 0) return -1;
  leap(*time);
  return 0;
}

int gettimeofday(timeval* time, void* /*zone*/) noexcept {
  *time = read(CLOCK_REALTIME);
  return 0;
}

time_t time(time_t* copy) noexcept {
  const time_t seconds = read(CLOCK_REALTIME).tv_sec;
  return copy != nullptr ? *copy = seconds : seconds;
}

int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

clock_t clock() noexcept {
  const timeval used = read(CLOCK_PROCESS_CPUTIME_ID);
  return used.tv_sec * CLOCKS_PER_SEC + used.tv_usec;
}

int getrusage(int who, rusage* usage) noexcept {
  if (syscall(SYS_getrusage, who, usage) != 0) return -1;
  usage->ru_utime = read(CLOCK_PROCESS_CPUTIME_ID);
  usage->ru_stime = read(CLOCK_PROCESS_CPUTIME_ID);
  return 0;
}
