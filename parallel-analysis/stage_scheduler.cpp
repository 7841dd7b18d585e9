#include "parallel-analysis/stage_scheduler.h"

#include "parallel-analysis/for_each_index.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <ctime>

namespace dp {
namespace {

double secondsOfThread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

} // namespace

std::vector<double> StageScheduler::seconds() const {
  std::vector<double> all;
  for (const Stage& stage : stages_) all.push_back(stage.seconds);
  return all;
}

void StageScheduler::run() {
  const auto threads = static_cast<unsigned>(present_.size());
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(static_cast<int>(threads)).execute([&] {
    forEachIndex(threads, [&](unsigned thread) { serve(thread); });
  });
}

/// A thread's own stages come first, since no other may run them. Then come the later ones, which
/// free a batch for the first.
StageScheduler::Stage* StageScheduler::choose(unsigned thread) {
  Stage* chosen = nullptr;
  for (std::size_t index = 0; index < stages_.size(); ++index) {
    Stage& stage = stages_[index];
    const bool hasInput = index > 0 ? stage.done < stages_[index - 1].done
                                    : !ended_ && stage.done < stages_.back().done + inFlight_;
    if (!hasInput || stage.busy) continue;
    if (stage.home == thread) return &stage;
    if (!stage.home || !present_[*stage.home]) chosen = &stage;
  }
  return chosen;
}

void StageScheduler::serve(unsigned thread) {
  std::unique_lock lock(mutex_);
  present_[thread] = true;
  while (!finished()) {
    Stage* stage = choose(thread);
    if (stage == nullptr) {
      changed_.wait(lock);
      continue;
    }
    stage->busy = true;
    lock.unlock();
    bool made = false;
    try {
      const double start = timed_ ? secondsOfThread() : 0;
      made = stage->work(stage->done);
      if (timed_) stage->seconds += secondsOfThread() - start;
    } catch (...) {
      lock.lock();
      failed_ = true;
      changed_.notify_all();
      throw;
    }
    lock.lock();
    stage->busy = false;
    if (made)
      ++stage->done;
    else
      ended_ = true;
    changed_.notify_all();
  }
}

} // namespace dp
