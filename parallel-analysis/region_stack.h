// The calls and loops that are running in one stream.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"
#include "parallel-analysis/program.h"

namespace dp {

class RegionStack {
public:
  /// Shards may lag `batchesInFlight` batches behind, and still need the starts of that time.
  RegionStack(const Program& program, ControlObservations& seen, std::size_t batchesInFlight);

  /// Carries the running iterations over into a new batch.
  void beginBatch(Batch& batch);
  void endBatch();

  void iterate(LoopId loop, Stamp now);
  /// Ends the loop because its condition failed. Returns the start of its final iteration if
  /// shards should hear of that, and otherwise 0.
  Stamp finish(LoopId loop, Stamp now);
  /// Ends all but the function's outermost `depth` loops.
  void leave(std::uint32_t depth, Stamp now);

  void enter(Index function, const FunctionFacts& facts, std::uint64_t token, SiteId callSite);
  void exit(Stamp now);
  void resume(Index function, std::uint64_t token, Stamp now);
  /// The stream has ended.
  void cutShort(Stamp now);

  void raise(Index obstacle);

  /// The current iteration's number in the batch.
  [[nodiscard]] std::uint32_t iteration() const { return levels_.back().iteration; }
  [[nodiscard]] std::uint64_t registerBase() const {
    return kRegisterSpace + frames_.back().firstRegister * std::uint64_t{8};
  }
  /// In library code, the user's call that led to it; elsewhere 0.
  [[nodiscard]] SiteId borrowedSite() const { return frames_.back().borrowedSite; }

private:
  struct Level {
    std::uint32_t iteration = 0;
    LoopId loop = kNone;
    LoopId source = 0;
    Stamp start = 0;
    std::uint64_t headers = 0;
    bool outermostOfItsLoop = true;
  };

  struct Frame {
    Index function = kNone;
    std::uint32_t levels = 1; ///< How many there were when it began.
    std::uint32_t firstRegister = 0;
    std::uint32_t registerEnd = 0;
    SiteId borrowedSite = 0;
    std::uint64_t token = 0;
  };

  struct FunctionState {
    std::uint32_t running = 0;
    Stamp notedThrough = 0;
  };

  /// Grows until it holds all starts that a distance may need. Shards may still read the old rings.
  struct Log {
    StartLog ring;
    std::uint64_t count = 0;
  };

  [[nodiscard]] bool isInnermost(LoopId loop) const {
    return levels_.back().loop == loop && levels_.size() > frames_.back().levels;
  }
  Iteration invoke(LoopId loop, Stamp now);
  void grow(Log& log);
  LoopCounts& pop(Stamp now);
  /// Calls `note` for each running loop that has begun since `through`, and moves that on.
  template <typename Note> void forNewLoops(Stamp& through, Note note);

  const Program& program_;
  ControlObservations& seen_;
  std::uint64_t maxLogSize_;
  Batch* batch_ = nullptr;
  std::vector<Level> levels_{1};
  std::vector<Iteration> carriedOver_{1};
  std::vector<Frame> frames_;
  std::vector<Log> logs_;
  std::size_t deepest_ = 0;
  std::vector<std::unique_ptr<Stamp[]>> rings_;
  std::vector<std::uint32_t> runningCopies_; ///< By loop.
  std::vector<std::uint32_t> runningSources_;
  std::vector<FunctionState> functions_;
  std::vector<Stamp> raisedThrough_;
};

inline void RegionStack::iterate(LoopId loop, Stamp now) {
  std::vector<Iteration>& iterations = batch_->iterations;
  Iteration next = isInnermost(loop) ? iterations[iteration()] : invoke(loop, now);
  Log& log = logs_[next.depth];
  if (log.count > log.ring.mask && log.count < maxLogSize_) [[unlikely]]
    grow(log);
  const_cast<Stamp*>(log.ring.starts)[log.count & log.ring.mask] = now;
  next.previousStart = next.start;
  next.start = now;
  next.logIndex = log.count++;

  Level& level = levels_.back();
  ++level.headers;
  level.iteration = iterations.size();
  iterations.push_back(next);
}

} // namespace dp
