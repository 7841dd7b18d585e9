#include "parallel-analysis/region_stack.h"

#include <algorithm>
#include <bit>

namespace dp {

RegionStack::RegionStack(const Program& program, ControlObservations& seen,
                         std::size_t batchesInFlight)
    : program_(program), seen_(seen),
      maxLogSize_(std::bit_ceil(kExactDistance + 2 +
                                batchesInFlight * (Batch::kIterations + Batch::kSlack))) {
  top_->serial = seen_.newSerial();
}

void RegionStack::beginBatch(Batch& batch) {
  batch_ = &batch;
  batch.inherited = depthNow() + 1;
  const std::size_t room = batch.inherited + Batch::kIterations + Batch::kSlack;
  growTo(batch.invocations, room);
  growTo(batch.iterations, room);
  batch.standIns.clear();
  batch.watch.loops.clear();
  batch.iterationsOfLoop.clear();
  batch.iterationsOfLoop.reserve(room);
  batch.invocations.front() = {};
  batch.iterations.front() = {.invocation = levels_.front().invocation = batch.invocations.data()};
  firstIteration_ = levels_.front().iteration = batch.iterations.data();
  iteration_ = 0;
  nextIteration_ = firstIteration_ + 1;
  nextInvocation_ = batch.invocations.data() + 1;
  ++batches_;
  for (Level& level : std::span(levels_).subspan(1, depthNow())) {
    // Positions have 32 bits, of which the ring needs few.
    if (constexpr std::uint64_t kMany = 1U << 30U;
        level.log.count - level.log.ring.first > 2 * kMany) {
      level.log.ring.first += kMany;
      level.skipped += kMany;
    }
    addInvocation(level);
    level.statement.previous = nullptr;
    level.invocation->statement = level.statement;
    const Log& log = level.log;
    addIteration(level, level.start,
                 level.start == level.loopStart ? level.start
                                                : log.ring.starts[(log.count - 2) & log.ring.mask],
                 log.count - 1);
  }
}

void RegionStack::endBatch(Stamp now) {
  batch_->watch.iterationCount = nextIteration_ - firstIteration_;
  batch_->stillRunning.clear();
  batch_->lasting.clear();
  for (const Level& level : std::span(levels_.data(), top_ + 1)) {
    batch_->stillRunning.push_back(level.iteration);
    level.invocation->end = now;
    // A statement lasts as long as its region's run does, in which a later one may yet write.
    const auto first = std::ssize(batch_->lasting);
    for (const Invocation* each = level.invocation; each != nullptr;
         each = each->isStatement() ? each->statement.previous : nullptr)
      batch_->lasting.push_back(each);
    std::reverse(batch_->lasting.begin() + first, batch_->lasting.end());
  }
  batch_->registerCount = registerCount_ + program_.mostRegisters;
}

[[gnu::always_inline]] inline void RegionStack::addInvocation(Level& level) {
  Invocation& invocation = *(level.invocation = nextInvocation_++);
  claimAhead(&invocation);
  claimAhead(&invocation.log);
  if (level.loop == kNone) {
    level.loopKey = 0;
    level.iterationsOfLoop = &noIterations_;
  } else {
    LoopState& state = loops_[level.loop];
    if (state.batch != batches_) [[unlikely]] {
      state.batch = batches_;
      state.tally = batch_->iterationsOfLoop.size();
      batch_->iterationsOfLoop.push_back(0);
      batch_->watch.loops.push_back({level.loop});
    }
    invocation.tally = state.tally;
    level.loopKey = keyOfLoop(level.loop);
    level.iterationsOfLoop = &batch_->iterationsOfLoop[invocation.tally];
  }
  const std::uint32_t depth = level.depth;
  const Level& outer = (&level)[-1];
  invocation.outerStart = outer.loopStart;
  invocation.parent = outer.invocation;
  invocation.around = outer.iteration;
  invocation.start = level.loopStart;
  invocation.loop = level.loop;
  invocation.depth = depth;
  invocation.log = level.log.ring;
  invocation.outerLoop = outer.invocation;
  if (depth > Invocation::kShallow) [[unlikely]] {
    invocation.farAncestor = levels_[depth & (depth - 1)].invocation;
    if (!outer.outermostOfItsLoop) invocation.outerLoop = outer.invocation->outerLoop;
  }
  invocation.registerEnd = level.registerEnd;
}

[[gnu::always_inline]] inline void RegionStack::start(Level& level, Stamp now) {
  level.start = level.loopStart = now;
  level.serial = seen_.newSerial();
  level.log.ring.first = level.log.count;
}

[[gnu::always_inline]] inline RegionStack::Level& RegionStack::push(LoopId loop, Stamp now) {
  const std::uint32_t depth = depthNow() + 1;
  top_ = top_ == &levels_.back() ? &levels_.emplace_back() : top_ + 1;
  Level& level = *top_;
  const Level& outer = top_[-1];
  start(level, now);
  level.quietFrom = outer.start == outer.loopStart ? outer.quietFrom : outer.start;
  level.loop = loop;
  level.depth = depth;
  level.frame = frameCount_;
  level.ownLoops = outer.frame == frameCount_ ? outer.ownLoops : 0;
  level.bodyStatementStart = outer.bodyStatementStart;
  return level;
}

inline void RegionStack::turnTo(LoopId loop, Stamp now) {
  if (isInnermost(loop)) return leaveStatements(now);
  LoopState& state = growTo(loops_, loop);
  if (state.linked == nullptr) {
    state.linked = &program_.loops[loop];
    state.source = state.linked->source;
    state.testsFirst = (*state.linked)->testsFirst;
    state.maySetErrno = (*state.linked)->maySetErrno;
    growTo(seen_.loops, loop);
  }
  ++loops_[state.source].runningCopies;

  Level& level = push(loop, now);
  level.skipped = 0;
  level.ownLoop = loop;
  ++level.ownLoops;
  level.scope = scopeOfLoop(loop);
  level.registerEnd = frameCount_ == 1 ? program_.mostRegisters : frame_->registerEnd;
  level.outermostOfItsLoop = state.running++ == 0;
  addInvocation(level);
}

void RegionStack::iterateSlowly(LoopId loop, Stamp now) {
  if (top_->loop != loop || top_->frame != frameCount_) turnTo(loop, now);
  if (top_->log.count == top_->log.growsAt) [[unlikely]]
    grow(*top_);
  logIteration(*top_, now);
}

[[gnu::always_inline]] inline void RegionStack::addToNest(ScopeId scope,
                                                          std::uint64_t instructions) {
  recentNests_.of(seen_.nest, pairOf(top_->scope, scope)) += instructions;
}

/// Copying the run from the level would have to wait for the narrow stores that had just changed
/// it.
[[gnu::always_inline]] inline void RegionStack::addStatement(Level& level, StatementRun run,
                                                             Stamp now) {
  addInvocation(level);
  level.statement = run;
  level.invocation->statement = run;
  if (level.log.count == level.log.growsAt) [[unlikely]]
    grow(level);
  logIteration(level, now);
}

inline void RegionStack::pushStatement(RegionId region, Stamp now) {
  ledger_.begin(region, regions_[region].statements, now);
  Level& level = push(kNone, now);
  const Level& outer = top_[-1];
  const bool isBody = regions_[region].isLoopBody;
  level.ownLoop = outer.frame == frameCount_ ? outer.ownLoop : kNone;
  level.scope = isBody ? outer.scope : scopeOfRegion(region);
  if (isBody) level.bodyStatementStart = now;
  level.registerEnd = outer.registerEnd;
  level.outermostOfItsLoop = false;
  addStatement(level, {now, nullptr, region, 0, outer.invocation->isInLoop()}, now);
}

inline void RegionStack::advanceStatement(Stamp now) {
  ledger_.advance(now);
  Level& level = *top_;
  level.invocation->end = now;
  const StatementRun& run = level.statement;
  if (regions_[run.region].isLoopBody) level.bodyStatementStart = now;
  start(level, now);
  level.quietFrom = now;
  addStatement(level,
               {run.activationStart, level.invocation, run.region,
                static_cast<std::uint16_t>(run.index + 1), run.inLoop},
               now);
}

void RegionStack::popStatement(Stamp now) {
  const Level& level = drop(now);
  if (const std::uint64_t length = ledger_.end(now); length > 0 && level.scope != top_->scope)
    addToNest(level.scope, length);
}

void RegionStack::reach(RegionId region, std::uint32_t statement, Stamp now) {
  RegionState& state = growTo(regions_, region);
  if (state.statements == 0) [[unlikely]] {
    const RegionFacts& facts = *program_.regions[region].facts;
    state = {static_cast<std::uint32_t>(facts.statements.size()), facts.depth, facts.isLoopBody()};
  }
  const auto isRunning = [&] { return isInStatement() && top_->statement.region == region; };
  while (isInStatement() && !isRunning() && regions_[top_->statement.region].depth >= state.depth)
    popStatement(now);
  const bool ends = statement == state.statements;
  if (isRunning() && !ends && top_->statement.index + 1U == statement) return advanceStatement(now);
  if (isRunning()) popStatement(now);
  if (statement == 0) {
    pushStatement(region, now);
  } else if (!ends) {
    // A jump or a fork has come in past its start.
    ledger_.abandon(region);
  }
}

void RegionStack::grow(Level& level) {
  Log& log = level.log;
  const std::uint64_t size = std::min(std::max<std::uint64_t>(log.count * 4, 4), maxLogSize_);
  Stamp* starts = rings_.emplace_back(std::make_unique_for_overwrite<Stamp[]>(size)).get();
  std::copy_n(log.ring.starts, log.count, starts);
  level.invocation->log = log.ring = {starts, size - 1, log.ring.first};
  log.growsAt = size < maxLogSize_ ? size : 0;
}

inline LoopCounts& RegionStack::pop(Stamp now, unsigned uncounted) {
  const Level& level = drop(now);
  const std::uint64_t iterations =
      level.log.count - level.log.ring.first + level.skipped - uncounted;
  LoopCounts& counts = seen_.loops[level.loop];
  ++counts.invocations;
  counts.iterations += iterations;
  counts.longestInvocation = std::max(counts.longestInvocation, iterations);
  LoopState& state = loops_[level.loop];
  --state.running;
  if (state.maySetErrno) errnoTrail.add(level.loop);
  // A recursive invocation's work is part of the outer one's already.
  if (--loops_[state.source].runningCopies > 0) return counts;
  counts.instructions += timeOf(now - level.loopStart);
  addToNest(level.scope, timeOf(now - level.loopStart));
  return counts;
}

RegionStack::Ending RegionStack::end(Stamp now, bool byItsCondition) {
  leaveStatements(now);
  LoopState& state = loops_[top_->loop];
  // A test at the top has begun an iteration that never enters the body.
  const bool overshot = byItsCondition && state.testsFirst;
  const Iteration& last = *top_->iteration;
  Ending ending{static_cast<std::uint32_t>(iteration_), overshot};
  pop(now, overshot ? 1 : 0).leftEarly |= !byItsCondition;
  if (overshot && last.start == last.loopStart) return ending;

  // Asking costs more than telling in vain, so it is done ever more seldom.
  if (std::has_single_bit(++state.endings)) {
    state.hasOpenRegisters = state.hasOpenMemory = false;
    for (const auto& [object, candidate] : state.linked->candidates)
      if (!program_.isSettled(candidate))
        (state.linked->isInRegister(candidate) ? state.hasOpenRegisters : state.hasOpenMemory) =
            true;
  }
  ending.tellRegisters = state.hasOpenRegisters;
  ending.tellMemory = state.hasOpenMemory;
  return ending;
}

template <typename Note> void RegionStack::forNewLevels(Stamp& through, Note note) {
  for (const Level* level = top_; level->loopStart > through; --level) note(*level);
  through = std::max(through, top_->loopStart);
}

void RegionStack::meet(Index function) {
  FunctionState& state = growTo(functions_, function);
  if (state.usualCalls == 0) [[unlikely]] {
    const FunctionFacts& facts = *program_.functions[function].facts;
    state = {.notedThrough = facts.namedGlobals.empty() ? kForever : 0,
             .registers = facts.registers,
             .usualCalls = 1,
             .library = facts.library};
  } else if (state.running >= state.usualCalls) {
    state.usualCalls = UINT32_MAX;
    seen_.recursiveFunctions.insert(function);
  }
  // A forked child starts inside functions that it never entered.
  if (frameCount_ == 1) frame_->registerEnd = program_.mostRegisters;
  frame_ = &growTo(frames_, frameCount_) - 1;
  usualFrames_ = frames_.size() - 2;
  functionCount_ = functions_.size();
  forNewLevels(state.notedThrough, [&](const Level& level) {
    if (level.loop != kNone && recentCallees_.add(pairOf(level.loop, function), kMaxStatements))
      seen_.callees.insert(pairOf(level.loop, function));
  });
  if (top_->bodyStatementStart > state.statementsNotedThrough)
    forNewLevels(state.statementsNotedThrough, [&](const Level& level) {
      const StatementRun& run = level.statement;
      if (level.loop == kNone && level.bodyStatementStart == level.start &&
          recentCallees_.add(pairOf(run.region, function), run.index))
        seen_.statementCallees.emplace(run.region, run.index, function);
    });
}

void RegionStack::exitFromWithin(Stamp now) {
  for (leaveStatements(now); isDeeperThan(0); leaveStatements(now)) pop(now).leftEarly = true;
  if (frameCount_ == 1) return;
  const Index function = frame_->function;
  popFrame();
  // The function may have been called by unknown code.
  if (errnoTrail.hasChanges() &&
      (frame_->calledUnknownCode ||
       (frameCount_ == 1 && program_.functions[function]->name != "main")))
    errnoTrail.expose(seen_);
}

void RegionStack::resume(Index function, std::uint64_t token, Stamp now) {
  std::uint32_t frames = frameCount_;
  while (frames > 1 &&
         (frames_[frames - 1].function != function || frames_[frames - 1].token != token))
    --frames;
  for (const Level* level = top_; level->frame >= frames; --level)
    if (level->loop == kNone) noteObstacle(*level, kLeftAbruptly);
  while (frameCount_ > frames) exit(now);
}

void RegionStack::cutShort(Stamp now) {
  markStatements(kLeftAbruptly);
  while (depthNow() > 0) {
    if (top_->loop == kNone)
      popStatement(now);
    else
      pop(now).cutShort = true;
  }
}

void RegionStack::noteObstacle(const Level& statement, Index obstacle) {
  const StatementRun& run = statement.statement;
  if (recentObstacles_.add(pairOf(run.region, obstacle), run.index))
    seen_.statementObstacles.emplace(run.region, run.index, obstacle);
}

void RegionStack::raise(Index obstacle) {
  if (program_.obstacles[obstacle]->kind == ObstacleKind::UnknownCall) {
    seen_.ranUnknownCode = frame_->calledUnknownCode = true;
    errnoTrail.expose(seen_);
  }
  forNewLevels(growTo(raisedThrough_, obstacle), [&](const Level& level) {
    if (level.loop == kNone)
      noteObstacle(level, obstacle);
    else if (recentObstacles_.add(pairOf(level.loop, obstacle), kMaxStatements + borrowedSite_))
      seen_.obstacles.emplace(level.loop, obstacle, siteOf(borrowedSite_));
  });
}

void RegionStack::markStatements(Index obstacle) {
  forNewLevels(obstacle == kFrees ? freesMarkedThrough_ : markedThrough_[obstacle],
               [&](const Level& level) {
                 if (level.loop == kNone) noteObstacle(level, obstacle);
               });
}

} // namespace dp
