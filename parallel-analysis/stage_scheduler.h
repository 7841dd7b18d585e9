// Runs a pipeline whose stages each take the batches in order and one at a time, while different
// stages work on different batches side by side. So no stage needs a lock, and the results do not
// depend on the scheduling.
//
// tbb::parallel_pipeline keeps a batch on its thread and moves the stages. Here the stages have the
// larger state, and moving a shard's cells between caches costs half as much again as analysing
// them. So a stage may have a home thread, and the others even out the load.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

namespace dp {

class StageScheduler {
public:
  /// Takes the number of a batch. The first stage makes it, or returns false to end the run.
  using Work = std::function<bool(std::uint64_t)>;

  /// At most `inFlight` batches are between the first stage and the last.
  StageScheduler(unsigned threads, std::size_t inFlight, bool timed)
      : present_(threads), inFlight_(inFlight), timed_(timed) {}

  void add(Work work, std::optional<unsigned> home = {}) {
    stages_.push_back({std::move(work), home});
  }

  /// Returns when all batches have passed all stages, or throws what a stage threw.
  void run();
  /// The processor time that each stage has taken, if they are `timed`.
  [[nodiscard]] std::vector<double> seconds() const;

private:
  struct Stage {
    Work work;
    std::optional<unsigned> home;
    std::uint64_t done = 0;
    bool busy = false;
    double seconds = 0;
  };

  void serve(unsigned thread);
  Stage* choose(unsigned thread);
  [[nodiscard]] bool finished() const {
    return failed_ || (ended_ && stages_.back().done == stages_.front().done);
  }

  std::vector<Stage> stages_;
  std::vector<bool> present_; ///< TBB may grant fewer threads than were asked for.
  std::size_t inFlight_;
  bool timed_;
  bool ended_ = false;
  bool failed_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
};

} // namespace dp
