// The calls, loops and statements that are running in one stream.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/errno_trail.h"
#include "parallel-analysis/observations.h"
#include "parallel-analysis/program.h"
#include "parallel-analysis/statement_ledger.h"

#include <cstring>
#include <memory>

namespace dp {

class RegionStack {
public:
  struct Ending {
    std::uint32_t iteration = 0; ///< Its last.
    bool overshot = false;       ///< Its last iteration never entered the body.
    /// Who must hear of it, because a clause may yet make some of their variables right.
    bool tellMemory = false;
    bool tellRegisters = false;
  };

  /// Shards may lag `batchesInFlight` batches behind, and still need the starts of that time.
  RegionStack(const Program& program, ControlObservations& seen, std::size_t batchesInFlight);

  /// Carries the running iterations over into a new batch.
  void beginBatch(Batch& batch);
  void endBatch(Stamp now);

  void iterate(LoopId loop, Stamp now);
  /// The current iteration stands for this many more.
  void standIn(std::uint64_t others) {
    top_->skipped += others;
    batch_->standIns.emplace_back(top_->iteration, others);
  }
  [[nodiscard]] bool isInnermost(LoopId loop) const {
    return top_->ownLoop == loop && top_->frame == frameCount_;
  }
  /// Whether more than `depth` of the current function's loops are running.
  [[nodiscard]] bool isDeeperThan(std::uint32_t depth) const {
    return top_->frame == frameCount_ && top_->ownLoops > depth;
  }
  /// Ends the innermost loop, and the statements in it.
  Ending end(Stamp now, bool byItsCondition);
  /// The region comes to that statement, or with one past its last, ends.
  void reach(RegionId region, std::uint32_t statement, Stamp now);

  void enter(Index function, std::uint64_t token, SiteId callSite);
  void exit(Stamp now);
  void resume(Index function, std::uint64_t token, Stamp now);
  /// The stream has ended.
  void cutShort(Stamp now);

  void raise(Index obstacle);
  /// Notes an obstacle, or a mark such as kFrees, in the statements alone.
  void markStatements(Index obstacle);

  /// The current iteration, as a record gives it.
  [[nodiscard]] std::uint64_t iteration() const { return iteration_; }
  [[nodiscard]] Stamp loopStart() const { return top_->loopStart; }
  /// Tells the innermost invocation, with the borrowed site, from any other in any stream.
  [[nodiscard]] std::uint64_t context() const { return top_->serial + borrowedSite_; }
  [[nodiscard]] std::uint32_t firstRegister() const { return firstRegister_; }
  /// In library code, the site of the user's call that led to it, as in a stamp; elsewhere 0.
  [[nodiscard]] Stamp borrowedSite() const { return borrowedSite_; }

  ErrnoTrail errnoTrail;

private:
  static constexpr unsigned kNestBits = 11;

  /// Grows until it holds all starts that a distance may need. Shards may still read the old rings.
  struct Log {
    StartLog ring;
    std::uint64_t count = 0;
    std::uint64_t growsAt = 0;
  };

  struct Level {
    Stamp start = 0; ///< Of the current iteration.
    // These four lie as in an iteration.
    Stamp loopStart = 0;
    Stamp quietFrom = 0;
    Invocation* invocation = nullptr;
    std::uint64_t loopKey = 0;
    std::uint64_t serial = 0; ///< Of its invocation, among those of all streams.
    std::uint32_t* iterationsOfLoop = nullptr;
    /// The log outlives the level, and takes the iterations of every loop at this depth.
    Log log;
    std::uint64_t skipped = 0; ///< Iterations that are not in the log.
    Iteration* iteration = nullptr;
    LoopId loop = kNone; ///< kNone for a statement.
    std::uint32_t frame = 0;
    std::uint32_t depth = 0;
    /// The innermost loop of its frame, which may be itself, and how many of those are running.
    LoopId ownLoop = kNone;
    std::uint32_t ownLoops = 0;
    ScopeId scope = kProgramScope; ///< The innermost, likewise.
    Stamp bodyStatementStart = 0;  ///< Of the innermost statement of a loop's body.
    StatementRun statement;
    std::uint32_t registerEnd = 0;
    bool outermostOfItsLoop = true;
  };

  struct Frame {
    Index function = kNone;
    std::uint32_t firstRegister = 0;
    std::uint32_t registerEnd = 0;
    bool calledUnknownCode = false;
    Stamp borrowedSite = 0;
    std::uint64_t token = 0;
  };

  struct LoopState {
    const LinkedLoop* linked = nullptr;
    LoopId source = 0;
    bool testsFirst = false;
    bool maySetErrno = false;
    std::uint32_t running = 0;
    std::uint32_t runningCopies = 0; ///< Kept in the first copy of a source loop.
    std::uint64_t batch = 0;         ///< The latest that it ran in, and its index there.
    std::uint32_t tally = 0;
    std::uint64_t endings = 0;
    /// Whether a clause may yet make some of its variables right.
    bool hasOpenRegisters = false;
    bool hasOpenMemory = false;
  };

  struct RegionState {
    std::uint32_t statements = 0;
    std::uint32_t depth = 0;
    bool isLoopBody = false;
  };

  struct alignas(32) FunctionState {
    /// The levels that began by these times need not hear again that it runs under them.
    Stamp notedThrough = 0;
    Stamp statementsNotedThrough = 0;
    std::uint32_t registers = 0;
    std::uint32_t running = 0;
    /// A call tells nothing new of the function while fewer than this are running.
    std::uint32_t usualCalls = 0;
    bool library = false;
  };

  /// Does all that a call may need besides its frame.
  void meet(Index function);
  /// Likewise for a return, and that too.
  void exitFromWithin(Stamp now);
  void popFrame();
  /// Begins an iteration, whatever that takes.
  void iterateSlowly(LoopId loop, Stamp now);
  /// Makes the loop the innermost level: ends the statements in it, or else invokes it.
  void turnTo(LoopId loop, Stamp now);
  Level& push(LoopId loop, Stamp now);
  void logIteration(Level& level, Stamp now);
  void start(Level& level, Stamp now);
  /// Returns the level that was innermost.
  Level& drop(Stamp now) {
    top_->invocation->end = now;
    iteration_ = offsetOf(top_[-1].iteration);
    return *top_--;
  }
  [[nodiscard]] std::uint64_t offsetOf(const Iteration* iteration) const {
    return (iteration - firstIteration_) * sizeof(Iteration);
  }
  /// Counts a scope's time within the innermost one.
  void addToNest(ScopeId scope, std::uint64_t instructions);
  void noteObstacle(const Level& statement, Index obstacle);
  void addStatement(Level& level, StatementRun run, Stamp now);
  void pushStatement(RegionId region, Stamp now);
  void advanceStatement(Stamp now);
  void popStatement(Stamp now);
  [[nodiscard]] bool isInStatement() const {
    return top_->loop == kNone && top_->frame == frameCount_;
  }
  void leaveStatements(Stamp now) {
    while (isInStatement()) popStatement(now);
  }
  [[nodiscard]] std::uint32_t depthNow() const { return top_->depth; }
  void addInvocation(Level& level);
  void addIteration(Level& level, Stamp start, Stamp previousStart, std::uint64_t logIndex);
  void grow(Level& level);
  /// `uncounted` of the loop's iterations never entered the body.
  LoopCounts& pop(Stamp now, unsigned uncounted = 0);
  /// Calls `note` for each level that has begun since `through`, and moves that on.
  template <typename Note> void forNewLevels(Stamp& through, Note note);

  const Program& program_;
  ControlObservations& seen_;
  std::uint64_t maxLogSize_;
  Batch* batch_ = nullptr;
  Iteration* firstIteration_ = nullptr;
  Iteration* nextIteration_ = nullptr;
  Invocation* nextInvocation_ = nullptr;
  std::uint32_t registerCount_ = 0;
  std::uint64_t batches_ = 0;
  std::vector<Level> levels_{1};
  Level* top_ = levels_.data();
  std::vector<Frame> frames_{1}; ///< Those past `frame_` are spare.
  Frame* frame_ = frames_.data();
  // These repeat what `frame_` and `top_` say, for the sake of speed.
  std::uint32_t frameCount_ = 1;
  std::uint32_t usualFrames_ = 0; ///< Those that have a spare one after them, but for the first.
  std::uint32_t functionCount_ = 0;
  std::uint32_t firstRegister_ = 0;
  Stamp borrowedSite_ = 0;
  std::uint64_t iteration_ = 0;
  std::vector<std::unique_ptr<Stamp[]>> rings_;
  std::vector<LoopState> loops_;
  std::vector<FunctionState> functions_;
  std::vector<Stamp> raisedThrough_;
  Stamp freesMarkedThrough_ = 0;
  std::unordered_map<Index, Stamp> markedThrough_;
  std::vector<RegionState> regions_;
  RecentKeys recentCallees_;
  RecentKeys recentObstacles_;
  RecentValues<std::uint64_t, kNestBits> recentNests_;
  StatementLedger ledger_{seen_};
  std::uint32_t noIterations_ = 0; ///< Takes the count of a statement's.
};

[[gnu::always_inline]] inline void
RegionStack::addIteration(Level& level, Stamp start, Stamp previousStart, std::uint64_t logIndex) {
  Iteration* const iteration = nextIteration_++;
  claimAhead(iteration);
  iteration->start = start;
  iteration->previousStart = previousStart;
  std::memcpy(&iteration->loopStart, &level.loopStart, 4 * sizeof(Stamp));
  iteration->position = logIndex - level.log.ring.first;
  const std::uint32_t ordinal = (*level.iterationsOfLoop)++;
  iteration->hitWord = ordinal / 64;
  iteration->hitBit = std::uint64_t{1} << (ordinal % 64);
  level.iteration = iteration;
  iteration_ = offsetOf(iteration);
}

[[gnu::always_inline]] inline void RegionStack::logIteration(Level& level, Stamp now) {
  Log& log = level.log;
  const std::uint64_t index = log.count++;
  log.ring.starts[index & log.ring.mask] = now;
  addIteration(level, now, std::exchange(level.start, now), index);
}

[[gnu::always_inline]] inline void RegionStack::iterate(LoopId loop, Stamp now) {
  if (top_->loop != loop || top_->frame != frameCount_ || top_->log.count == top_->log.growsAt)
      [[unlikely]]
    return iterateSlowly(loop, now);
  logIteration(*top_, now);
}

[[gnu::always_inline]] inline void RegionStack::enter(Index function, std::uint64_t token,
                                                      SiteId callSite) {
  const auto isUsual = [&](const FunctionState& state) {
    return state.running < state.usualCalls && top_->loopStart <= state.notedThrough &&
           top_->bodyStatementStart <= state.statementsNotedThrough;
  };
  if (function >= functionCount_ || frameCount_ - 2 >= usualFrames_ ||
      !isUsual(functions_[function])) [[unlikely]]
    meet(function);
  FunctionState& state = functions_[function];
  const std::uint32_t first = frame_->registerEnd;
  const std::uint32_t end = first + state.registers;
  const Stamp borrowed = !state.library       ? 0
                         : borrowedSite_ != 0 ? borrowedSite_
                                              : stampOfSite(callSite);
  *++frame_ = {function, first, end, false, borrowed, token};
  ++state.running;
  ++frameCount_;
  firstRegister_ = first;
  borrowedSite_ = borrowed;
  registerCount_ = std::max(registerCount_, end);
}

[[gnu::always_inline]] inline void RegionStack::popFrame() {
  --functions_[frame_--->function].running;
  --frameCount_;
  firstRegister_ = frame_->firstRegister;
  borrowedSite_ = frame_->borrowedSite;
}

[[gnu::always_inline]] inline void RegionStack::exit(Stamp now) {
  if (top_->frame == frameCount_ || frameCount_ == 1 || errnoTrail.hasChanges()) [[unlikely]]
    return exitFromWithin(now);
  popFrame();
}

} // namespace dp
