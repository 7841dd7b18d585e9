#include "parallel-analysis/region_stack.h"

#include <algorithm>
#include <bit>

namespace dp {

RegionStack::RegionStack(const Program& program, ControlObservations& seen,
                         std::size_t batchesInFlight)
    : program_(program), seen_(seen),
      maxLogSize_(std::bit_ceil(kExactDistance + 2 +
                                batchesInFlight * (Batch::kIterations + Batch::kSlack))),
      frames_(1) {}

void RegionStack::beginBatch(Batch& batch) {
  batch_ = &batch;
  batch.inherited = depthNow() + 1;
  const std::size_t room = batch.inherited + Batch::kIterations + Batch::kSlack;
  growTo(batch.invocations, room);
  growTo(batch.iterations, room);
  batch.standIns.clear();
  batch.watch.loops.clear();
  batch.statements.clear();
  batch.statements.reserve(room);
  statementsOfBatch_.clear();
  batch.iterationsOfLoop.clear();
  batch.iterationsOfLoop.reserve(room);
  batch.invocations.front() = {};
  batch.iterations.front() = {.invocation = levels_.front().invocation = batch.invocations.data()};
  firstIteration_ = levels_.front().iteration = batch.iterations.data();
  nextIteration_ = firstIteration_ + 1;
  nextInvocation_ = batch.invocations.data() + 1;
  firstLoopKey_ = nextLoopKey_;
  for (Level& level : std::span(levels_).subspan(1, depthNow())) {
    addInvocation(level);
    const Log& log = level.log;
    addIteration(level, level.start == level.loopStart
                            ? level.start
                            : log.ring.starts[(log.count - 2) & log.ring.mask]);
  }
}

void RegionStack::endBatch(Stamp now) {
  batch_->watch.iterationCount = nextIteration_ - firstIteration_;
  batch_->stillRunning.clear();
  batch_->lasting.clear();
  for (const Level& level : std::span(levels_.data(), top_ + 1)) {
    batch_->stillRunning.push_back(level.iteration);
    level.invocation->end = now;
    batch_->lasting.push_back(level.invocation);
  }
  // A statement lasts as long as its region's run does, in which a later one may yet write.
  const std::size_t running = batch_->lasting.size();
  for (const Invocation* earlier : statementsOfBatch_)
    if (const Level& level = levels_[earlier->depth];
        &level <= top_ && level.loop == kNone && level.invocation != earlier &&
        level.statement.activationStart == earlier->statement->activationStart &&
        level.statement.region == earlier->statement->region)
      batch_->lasting.push_back(earlier);
  std::ranges::inplace_merge(batch_->lasting,
                             batch_->lasting.begin() + static_cast<std::ptrdiff_t>(running));
  batch_->registerCount = registerCount_ + program_.mostRegisters;
}

[[gnu::always_inline]] inline void RegionStack::addInvocation(Level& level) {
  Invocation& invocation = *(level.invocation = nextInvocation_++);
  claimAhead(&invocation);
  claimAhead(&invocation.tally);
  if (level.loop == kNone) {
    level.loopKey = 0;
    level.iterationsOfLoop = &noIterations_;
    invocation.statement = &batch_->statements.emplace_back(level.statement);
    statementsOfBatch_.push_back(&invocation);
  } else {
    LoopState& state = loops_[level.loop];
    if (state.key < firstLoopKey_) {
      state.key = nextLoopKey_++;
      batch_->iterationsOfLoop.push_back(0);
      batch_->watch.loops.push_back({level.loop});
    }
    invocation.tally = state.key - firstLoopKey_;
    level.loopKey = state.key << kTimeShift;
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
  invocation.farAncestor = levels_[depth & (depth - 1)].invocation;
  invocation.outerLoop = outer.outermostOfItsLoop ? outer.invocation : outer.invocation->outerLoop;
  invocation.registerEnd = level.registerEnd;
}

[[gnu::always_inline]] inline RegionStack::Level& RegionStack::push(LoopId loop, Stamp now) {
  const std::uint32_t depth = depthNow() + 1;
  top_ = top_ == &levels_.back() ? &levels_.emplace_back() : top_ + 1;
  Level& level = *top_;
  const Level& outer = top_[-1];
  level.start = level.loopStart = now;
  level.loop = loop;
  level.depth = depth;
  level.frame = frameCount_;
  level.ownLoops = outer.frame == frameCount_ ? outer.ownLoops : 0;
  level.bodyStatementStart = outer.bodyStatementStart;
  return level;
}

void RegionStack::turnTo(LoopId loop, Stamp now) {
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
  level.firstLogIndex = level.log.count;
  level.skipped = 0;
  level.ownLoop = loop;
  ++level.ownLoops;
  level.scope = scopeOfLoop(loop);
  level.registerEnd = frameCount_ == 1 ? program_.mostRegisters : frames_.back().registerEnd;
  level.outermostOfItsLoop = state.running++ == 0;
  addInvocation(level);
}

void RegionStack::pushStatement(StatementRun statement, Stamp now) {
  Level& level = push(kNone, now);
  const Level& outer = top_[-1];
  const bool isBody = program_.regions[statement.region]->isLoopBody();
  statement.logIndex = level.log.count;
  statement.inLoop = outer.invocation->isInLoop();
  level.statement = statement;
  level.ownLoop = outer.frame == frameCount_ ? outer.ownLoop : kNone;
  level.scope = isBody ? outer.scope : scopeOfRegion(statement.region);
  if (isBody) level.bodyStatementStart = now;
  level.registerEnd = outer.registerEnd;
  level.outermostOfItsLoop = false;
  addInvocation(level);
  logIteration(level, now);
}

void RegionStack::popStatement(Stamp now) {
  const Level& level = *top_--;
  level.invocation->end = now;
  if (const std::uint64_t length = ledger_.end(now); length > 0 && level.scope != top_->scope)
    seen_.nest[pairOf(top_->scope, level.scope)] += length;
}

void RegionStack::reach(RegionId region, std::uint32_t statement, Stamp now) {
  const RegionFacts& facts = *program_.regions[region].facts;
  const auto isRunning = [&] { return isInStatement() && top_->statement.region == region; };
  while (isInStatement() && !isRunning() &&
         program_.regions[top_->statement.region]->depth >= facts.depth)
    popStatement(now);
  const bool ends = statement == facts.statements.size();
  if (isRunning() && !ends && top_->statement.index + 1 == statement) {
    const Level& level = *top_--;
    level.invocation->end = now;
    ledger_.advance(now);
    return pushStatement({level.statement.activationStart, 0, region, statement}, now);
  }
  if (isRunning()) popStatement(now);
  if (statement == 0) {
    ledger_.begin(region, facts.statements.size(), now);
    pushStatement({now, 0, region, 0}, now);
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
  level.invocation->log = log.ring = {starts, size - 1};
  log.growsAt = size < maxLogSize_ ? size : 0;
}

inline LoopCounts& RegionStack::pop(Stamp now, unsigned uncounted) {
  const Level& level = *top_--;
  level.invocation->end = now;
  const std::uint64_t iterations =
      level.log.count - level.firstLogIndex + level.skipped - uncounted;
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
  if (state.inOuter == nullptr || state.outer != top_->scope) [[unlikely]]
    state.inOuter = &seen_.nest[pairOf(state.outer = top_->scope, level.scope)];
  *state.inOuter += timeOf(now - level.loopStart);
  return counts;
}

RegionStack::Ending RegionStack::end(Stamp now, bool byItsCondition) {
  leaveStatements(now);
  LoopState& state = loops_[top_->loop];
  // A test at the top has begun an iteration that never enters the body.
  const bool overshot = byItsCondition && state.testsFirst;
  const Iteration& last = *top_->iteration;
  Ending ending{iteration(), overshot};
  pop(now, overshot ? 1 : 0).leftEarly |= !byItsCondition;
  if (state.settled || (overshot && last.start == last.loopStart)) return ending;

  const LinkedLoop& linked = *state.linked;
  for (CandidateId number = 0; number < linked->candidates.size(); ++number) {
    if (program_.isSettled(linked.firstCandidate + number)) continue;
    const ObjectFacts& object = linked.module->facts.objects[linked->candidates[number].object];
    (object.storage == Storage::Register ? ending.tellRegisters : ending.tellMemory) = true;
  }
  state.settled = !ending.tellRegisters && !ending.tellMemory;
  return ending;
}

template <typename Note> void RegionStack::forNewLevels(Stamp& through, Note note) {
  for (const Level* level = top_; level->loopStart > through; --level) note(*level);
  through = std::max(through, top_->loopStart);
}

inline void RegionStack::noteFrame() {
  frameCount_ = frames_.size();
  firstRegister_ = frames_.back().firstRegister;
  borrowedSite_ = frames_.back().borrowedSite;
}

void RegionStack::enter(Index function, const FunctionFacts& facts, std::uint64_t token,
                        SiteId callSite) {
  // A forked child starts inside functions that it never entered.
  frames_.front().registerEnd = program_.mostRegisters;
  const Frame& caller = frames_.back();
  const SiteId lent = caller.borrowedSite != 0 ? caller.borrowedSite : callSite;
  frames_.push_back({function, caller.registerEnd, caller.registerEnd + facts.registers,
                     facts.library ? lent : 0, token});
  noteFrame();
  registerCount_ = std::max(registerCount_, frames_.back().registerEnd);
  FunctionState& state = growTo(functions_, function);
  if (state.running++ > 0 && !std::exchange(state.recursive, true))
    seen_.recursiveFunctions.insert(function);
  if (!facts.namedGlobals.empty())
    forNewLevels(state.notedThrough, [&](const Level& level) {
      if (level.loop != kNone) seen_.callees.insert(pairOf(level.loop, function));
    });
  if (top_->bodyStatementStart > state.statementsNotedThrough)
    forNewLevels(state.statementsNotedThrough, [&](const Level& level) {
      if (level.loop == kNone && level.bodyStatementStart == level.start)
        seen_.statementCallees.emplace(level.statement.region, level.statement.index, function);
    });
}

void RegionStack::exit(Stamp now) {
  for (leaveStatements(now); isDeeperThan(0); leaveStatements(now)) pop(now).leftEarly = true;
  if (frames_.size() == 1) return;
  const Index function = frames_.back().function;
  --functions_[function].running;
  frames_.pop_back();
  // The function may have been called by unknown code.
  if (errnoTrail.hasChanges() &&
      (frames_.back().calledUnknownCode ||
       (frames_.size() == 1 && program_.functions[function]->name != "main")))
    errnoTrail.expose(seen_);
  noteFrame();
}

void RegionStack::resume(Index function, std::uint64_t token, Stamp now) {
  const auto isTarget = [&](const Frame& frame) {
    return frame.function == function && frame.token == token;
  };
  const auto frames = static_cast<std::uint32_t>(
      frames_.rend() - std::find_if(frames_.rbegin(), frames_.rend() - 1, isTarget));
  for (const Level* level = top_; level->frame >= frames; --level)
    if (level->loop == kNone)
      seen_.statementObstacles.emplace(level->statement.region, level->statement.index,
                                       kLeftAbruptly);
  while (frames_.size() > frames) exit(now);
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

void RegionStack::raise(Index obstacle) {
  if (program_.obstacles[obstacle]->kind == ObstacleKind::UnknownCall) {
    seen_.ranUnknownCode = frames_.back().calledUnknownCode = true;
    errnoTrail.expose(seen_);
  }
  forNewLevels(growTo(raisedThrough_, obstacle), [&](const Level& level) {
    if (level.loop != kNone)
      seen_.obstacles.emplace(level.loop, obstacle, borrowedSite());
    else
      seen_.statementObstacles.emplace(level.statement.region, level.statement.index, obstacle);
  });
}

void RegionStack::markStatements(Index obstacle) {
  forNewLevels(markedThrough_[obstacle], [&](const Level& level) {
    if (level.loop == kNone)
      seen_.statementObstacles.emplace(level.statement.region, level.statement.index, obstacle);
  });
}

} // namespace dp
