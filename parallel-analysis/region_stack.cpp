#include "parallel-analysis/region_stack.h"

#include <algorithm>
#include <bit>

namespace dp {
namespace {

/// A forked child, or a thread, starts inside functions that it never entered.
constexpr std::uint32_t kUnseenFrameRegisters = 4096;

} // namespace

RegionStack::RegionStack(const Program& program, ControlObservations& seen,
                         std::size_t batchesInFlight)
    : program_(program), seen_(seen),
      maxLogSize_(std::bit_ceil(kExactDistance + 2 +
                                batchesInFlight * (Batch::kIterations + Batch::kSlack))),
      frames_{{.registerEnd = kUnseenFrameRegisters}} {}

void RegionStack::beginBatch(Batch& batch) {
  batch_ = &batch;
  batch.iterationCount = batch.inherited = levels_.size();
  const std::size_t room = levels_.size() + Batch::kIterations + Batch::kSlack;
  growTo(batch.invocations, room);
  growTo(batch.iterations, room);
  growTo(batch.logIndexes, room);
  invocationCount_ = 0;
  deepest_ = levels_.size() - 1;
  for (std::uint32_t depth = 0; depth < levels_.size(); ++depth) {
    Level& level = levels_[depth];
    addInvocation(depth);
    level.iteration = depth;
    level.current.invocation = level.invocation;
    batch.iterations[depth] = level.current;
    batch.logIndexes[depth] = logs_[depth].count - 1;
  }
}

void RegionStack::endBatch(Stamp now) {
  batch_->stillRunning.clear();
  for (const Level& level : levels_) {
    batch_->stillRunning.push_back(level.iteration);
    level.invocation->end = now;
    level.invocation->lasting = level.invocation;
  }
  for (Invocation& invocation : std::span(batch_->invocations).first(invocationCount_))
    if (invocation.lasting == nullptr) invocation.lasting = invocation.parent->lasting;
  batch_->logs.clear();
  for (std::size_t depth = 0; depth <= deepest_; ++depth) batch_->logs.push_back(logs_[depth].ring);
}

inline void RegionStack::addInvocation(std::size_t depth) {
  Level& level = levels_[depth];
  Invocation& invocation = batch_->invocations[invocationCount_++];
  level.invocation = &invocation;
  invocation.start = level.current.loopStart;
  invocation.loop = level.loop;
  invocation.depth = depth;
  invocation.lasting = nullptr;
  invocation.registerEnd = level.registerEnd;
  if (depth == 0) return;
  const Level& outer = levels_[depth - 1];
  invocation.outerStart = outer.current.loopStart;
  invocation.parent = outer.invocation;
  invocation.around = &batch_->iterations[outer.iteration];
  invocation.farAncestor = levels_[depth & (depth - 1)].invocation;
  invocation.outerLoop = outer.outermostOfItsLoop ? outer.invocation : outer.invocation->outerLoop;
}

void RegionStack::invoke(LoopId loop, Stamp now) {
  const std::size_t depth = levels_.size();
  if (depth == logs_.size()) grow(logs_.emplace_back());
  LoopState& state = growTo(loops_, loop);
  if (state.linked == nullptr) {
    state.linked = &program_.loops[loop];
    growTo(seen_.loops, loop);
  }
  ++loops_[state.linked->source].runningCopies;

  Level& level = levels_.emplace_back();
  level.current.start = level.current.loopStart = now;
  level.firstLogIndex = logs_[depth].count;
  level.loop = loop;
  level.registerEnd = frames_.back().registerEnd;
  level.outermostOfItsLoop = state.running++ == 0;
  addInvocation(depth);
  deepest_ = std::max(deepest_, depth);
}

void RegionStack::grow(Log& log) {
  const std::uint64_t size = std::min(std::max<std::uint64_t>(log.count * 4, 4), maxLogSize_);
  Stamp* starts = rings_.emplace_back(std::make_unique_for_overwrite<Stamp[]>(size)).get();
  std::copy_n(log.ring.starts, log.count, starts);
  log.ring = {starts, size - 1};
}

LoopCounts& RegionStack::pop(Stamp now, unsigned uncounted) {
  const Level& level = levels_.back();
  level.invocation->end = now;
  const std::uint64_t iterations =
      logs_[level.invocation->depth].count - level.firstLogIndex - uncounted;
  LoopCounts& counts = seen_.loops[level.loop];
  ++counts.invocations;
  counts.iterations += iterations;
  counts.longestInvocation = std::max(counts.longestInvocation, iterations);
  LoopState& state = loops_[level.loop];
  --state.running;
  // A recursive invocation's work is part of the outer one's already.
  if (--loops_[state.linked->source].runningCopies == 0)
    counts.instructions += timeOf(now - level.current.loopStart);
  levels_.pop_back();
  return counts;
}

RegionStack::Audience RegionStack::finish(LoopId loop, Stamp now) {
  if (!isInnermost(loop)) return {};
  LoopState& state = loops_[loop];
  const LinkedLoop& linked = *state.linked;
  // A test at the top has begun an iteration that never enters the body.
  const bool entered =
      !linked->testsFirst || levels_.back().current.start != levels_.back().current.loopStart;
  pop(now, linked->testsFirst ? 1 : 0);
  if (!entered || state.settled) return {};

  Audience audience;
  for (CandidateId number = 0; number < linked->candidates.size(); ++number) {
    if (program_.isSettled(linked.firstCandidate + number)) continue;
    const ObjectFacts& object = linked.module->facts.objects[linked->candidates[number].object];
    (object.storage == Storage::Register ? audience.registers : audience.memory) = true;
  }
  state.settled = !audience.registers && !audience.memory;
  return audience;
}

template <typename Note> void RegionStack::forNewLoops(Stamp& through, Note note) {
  for (const Level* level = &levels_.back(); level->current.loopStart > through; --level)
    note(level->loop);
  through = std::max(through, levels_.back().current.loopStart);
}

void RegionStack::enter(Index function, const FunctionFacts& facts, std::uint64_t token,
                        SiteId callSite) {
  const Frame& caller = frames_.back();
  const SiteId lent = caller.borrowedSite != 0 ? caller.borrowedSite : callSite;
  frames_.push_back({function, static_cast<std::uint32_t>(levels_.size()), caller.registerEnd,
                     caller.registerEnd + facts.registers, facts.library ? lent : 0, token});
  FunctionState& state = growTo(functions_, function);
  if (state.running++ > 0 && !std::exchange(state.recursive, true))
    seen_.recursiveFunctions.insert(function);
  if (!facts.namedGlobals.empty())
    forNewLoops(state.notedThrough, [&](LoopId loop) { seen_.callees.insert(pairOf(loop, function)); });
}

void RegionStack::exit(Stamp now) {
  leave(0, now);
  if (frames_.size() == 1) return;
  --functions_[frames_.back().function].running;
  frames_.pop_back();
}

void RegionStack::resume(Index function, std::uint64_t token, Stamp now) {
  while (frames_.size() > 1 &&
         (frames_.back().function != function || frames_.back().token != token))
    exit(now);
}

void RegionStack::cutShort(Stamp now) {
  while (levels_.size() > 1) pop(now).cutShort = true;
}

void RegionStack::raise(Index obstacle) {
  if (program_.obstacles[obstacle]->kind == ObstacleKind::UnknownCall) seen_.ranUnknownCode = true;
  forNewLoops(growTo(raisedThrough_, obstacle),
              [&](LoopId loop) { seen_.obstacles.emplace(loop, obstacle, borrowedSite()); });
}

} // namespace dp
