// The calls and loops that are running in one stream.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"
#include "parallel-analysis/program.h"

#include <memory>

namespace dp {

class RegionStack {
public:
  /// Who must hear that a loop has ended, because a clause may yet make its variables right.
  struct Audience {
    bool memory = false;
    bool registers = false;
  };

  /// Shards may lag `batchesInFlight` batches behind, and still need the starts of that time.
  RegionStack(const Program& program, ControlObservations& seen, std::size_t batchesInFlight);

  /// Carries the running iterations over into a new batch.
  void beginBatch(Batch& batch);
  void endBatch(Stamp now);

  void iterate(LoopId loop, Stamp now);
  /// Ends the loop because its condition failed.
  Audience finish(LoopId loop, Stamp now);
  /// Ends all but the function's outermost `depth` loops.
  void leave(std::uint32_t depth, Stamp now) {
    while (levels_.size() > frames_.back().levels + depth) pop(now).leftEarly = true;
  }

  void enter(Index function, const FunctionFacts& facts, std::uint64_t token, SiteId callSite);
  void exit(Stamp now);
  void resume(Index function, std::uint64_t token, Stamp now);
  /// The stream has ended.
  void cutShort(Stamp now);

  void raise(Index obstacle);

  /// The current iteration's number in the batch.
  [[nodiscard]] std::uint32_t iteration() const { return levels_.back().iteration; }
  [[nodiscard]] std::uint32_t firstRegister() const { return frames_.back().firstRegister; }
  /// In library code, the user's call that led to it; elsewhere 0.
  [[nodiscard]] SiteId borrowedSite() const { return frames_.back().borrowedSite; }

private:
  /// Grows until it holds all starts that a distance may need. Shards may still read the old rings.
  struct Log {
    StartLog ring;
    std::uint64_t count = 0;
  };

  struct Level {
    Iteration current;
    Invocation* invocation = nullptr;
    std::uint64_t firstLogIndex = 0;
    std::uint32_t iteration = 0;
    LoopId loop = kNone;
    std::uint32_t registerEnd = 0;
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

  struct LoopState {
    const LinkedLoop* linked = nullptr;
    std::uint32_t running = 0;
    std::uint32_t runningCopies = 0; ///< Kept in the first copy of a source loop.
    bool settled = false;
  };

  struct FunctionState {
    std::uint32_t running = 0;
    bool recursive = false;
    Stamp notedThrough = 0;
  };

  [[nodiscard]] bool isInnermost(LoopId loop) const {
    return levels_.back().loop == loop && levels_.size() > frames_.back().levels;
  }
  void invoke(LoopId loop, Stamp now);
  void addInvocation(std::size_t depth);
  void grow(Log& log);
  /// `uncounted` of the loop's iterations never entered the body.
  LoopCounts& pop(Stamp now, unsigned uncounted = 0);
  /// Calls `note` for each running loop that has begun since `through`, and moves that on.
  template <typename Note> void forNewLoops(Stamp& through, Note note);

  const Program& program_;
  ControlObservations& seen_;
  std::uint64_t maxLogSize_;
  Batch* batch_ = nullptr;
  std::size_t invocationCount_ = 0;
  std::vector<Level> levels_{1};
  std::vector<Frame> frames_;
  std::vector<Log> logs_{1};
  std::size_t deepest_ = 0;
  std::vector<std::unique_ptr<Stamp[]>> rings_;
  std::vector<LoopState> loops_;
  std::vector<FunctionState> functions_;
  std::vector<Stamp> raisedThrough_;
};

[[gnu::always_inline]] inline void RegionStack::iterate(LoopId loop, Stamp now) {
  if (!isInnermost(loop)) invoke(loop, now);
  Level& level = levels_.back();
  Log& log = logs_[level.invocation->depth];
  if (log.count > log.ring.mask && log.count < maxLogSize_) [[unlikely]]
    grow(log);
  log.ring.starts[log.count & log.ring.mask] = now;

  // Field by field: copying the whole from fields just written would stall the processor.
  Iteration& next = batch_->iterations[level.iteration = batch_->iterationCount++];
  next.previousStart = level.current.previousStart = level.current.start;
  next.start = level.current.start = now;
  next.loopStart = level.current.loopStart;
  next.invocation = level.invocation;
  batch_->logIndexes[level.iteration] = log.count++;
}

} // namespace dp
