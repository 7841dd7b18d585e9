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
  batch_->registerCount = registerCount_ + program_.mostRegisters;
}

[[gnu::always_inline]] inline void RegionStack::addInvocation(Level& level) {
  LoopState& state = loops_[level.loop];
  if (state.key < firstLoopKey_) {
    state.key = nextLoopKey_++;
    batch_->iterationsOfLoop.push_back(0);
    batch_->watch.loops.push_back({level.loop});
  }
  const auto tally = static_cast<std::uint32_t>(state.key - firstLoopKey_);
  const std::uint32_t depth = level.depth;
  const Level& outer = (&level)[-1];
  level.loopKey = state.key << kTimeShift;
  level.iterationsOfLoop = &batch_->iterationsOfLoop[tally];
  Invocation& invocation = *(level.invocation = nextInvocation_++);
  claimAhead(&invocation);
  claimAhead(&invocation.tally);
  invocation.outerStart = outer.loopStart;
  invocation.parent = outer.invocation;
  invocation.around = outer.iteration;
  invocation.start = level.loopStart;
  invocation.loop = level.loop;
  invocation.depth = depth;
  invocation.log = level.log.ring;
  invocation.farAncestor = levels_[depth & (depth - 1)].invocation;
  invocation.outerLoop = outer.outermostOfItsLoop ? outer.invocation : outer.invocation->outerLoop;
  invocation.tally = tally;
  invocation.registerEnd = level.registerEnd;
}

void RegionStack::invoke(LoopId loop, Stamp now) {
  const std::size_t depth = depthNow() + 1;
  top_ = &growTo(levels_, depth);
  LoopState& state = growTo(loops_, loop);
  if (state.linked == nullptr) {
    state.linked = &program_.loops[loop];
    state.source = state.linked->source;
    state.testsFirst = (*state.linked)->testsFirst;
    state.maySetErrno = (*state.linked)->maySetErrno;
    growTo(seen_.loops, loop);
  }
  ++loops_[state.source].runningCopies;

  Level& level = *top_;
  level.start = level.loopStart = now;
  level.firstLogIndex = level.log.count;
  level.skipped = 0;
  level.loop = loop;
  level.depth = depth;
  level.frame = frameCount_;
  level.registerEnd = frameCount_ == 1 ? program_.mostRegisters : frames_.back().registerEnd;
  level.outermostOfItsLoop = state.running++ == 0;
  addInvocation(level);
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
  if (--loops_[state.source].runningCopies == 0)
    counts.instructions += timeOf(now - level.loopStart);
  return counts;
}

RegionStack::Ending RegionStack::end(Stamp now, bool byItsCondition) {
  LoopState& state = loops_[top_->loop];
  // A test at the top has begun an iteration that never enters the body.
  const bool overshot = byItsCondition && state.testsFirst;
  const Iteration& last = *top_->iteration;
  pop(now, overshot ? 1 : 0).leftEarly |= !byItsCondition;
  if (state.settled || (overshot && last.start == last.loopStart)) return {};

  const LinkedLoop& linked = *state.linked;
  Ending ending{overshot};
  for (CandidateId number = 0; number < linked->candidates.size(); ++number) {
    if (program_.isSettled(linked.firstCandidate + number)) continue;
    const ObjectFacts& object = linked.module->facts.objects[linked->candidates[number].object];
    (object.storage == Storage::Register ? ending.tellRegisters : ending.tellMemory) = true;
  }
  state.settled = !ending.tellRegisters && !ending.tellMemory;
  return ending;
}

template <typename Note> void RegionStack::forNewLoops(Stamp& through, Note note) {
  for (const Level* level = top_; level->loopStart > through; --level) note(level->loop);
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
  frames_.push_back({function, depthNow(), caller.registerEnd, caller.registerEnd + facts.registers,
                     facts.library ? lent : 0, token});
  noteFrame();
  registerCount_ = std::max(registerCount_, frames_.back().registerEnd);
  FunctionState& state = growTo(functions_, function);
  if (state.running++ > 0 && !std::exchange(state.recursive, true))
    seen_.recursiveFunctions.insert(function);
  if (!facts.namedGlobals.empty())
    forNewLoops(state.notedThrough,
                [&](LoopId loop) { seen_.callees.insert(pairOf(loop, function)); });
}

void RegionStack::exit(Stamp now) {
  while (isDeeperThan(0)) pop(now).leftEarly = true;
  if (frames_.size() == 1) return;
  --functions_[frames_.back().function].running;
  frames_.pop_back();
  noteFrame();
}

void RegionStack::resume(Index function, std::uint64_t token, Stamp now) {
  while (frames_.size() > 1 &&
         (frames_.back().function != function || frames_.back().token != token))
    exit(now);
}

void RegionStack::cutShort(Stamp now) {
  while (depthNow() > 0) pop(now).cutShort = true;
}

void RegionStack::raise(Index obstacle) {
  if (program_.obstacles[obstacle]->kind == ObstacleKind::UnknownCall) seen_.ranUnknownCode = true;
  forNewLoops(growTo(raisedThrough_, obstacle),
              [&](LoopId loop) { seen_.obstacles.emplace(loop, obstacle, borrowedSite()); });
}

} // namespace dp
