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
      frames_{{.registerEnd = kUnseenFrameRegisters}}, logs_(1) {}

void RegionStack::beginBatch(Batch& batch) {
  batch_ = &batch;
  batch.iterations.assign(carriedOver_.begin(), carriedOver_.end());
  batch.inherited = levels_.size();
  deepest_ = levels_.size() - 1;
  for (std::uint32_t depth = 0; depth < levels_.size(); ++depth) levels_[depth].iteration = depth;
}

void RegionStack::endBatch() {
  const std::vector<Iteration>& all = batch_->iterations;
  carriedOver_.clear();
  batch_->stillRunning.clear();
  for (const Level& level : levels_) {
    batch_->stillRunning.push_back(level.iteration);
    Iteration& carried = carriedOver_.emplace_back(all[level.iteration]);
    for (std::uint32_t* ancestor : {&carried.parent, &carried.farAncestor, &carried.outerLoop})
      *ancestor = all[*ancestor].depth;
  }
  batch_->logs.clear();
  for (std::size_t depth = 0; depth <= deepest_; ++depth) batch_->logs.push_back(logs_[depth].ring);
}

Iteration RegionStack::invoke(LoopId loop, Stamp now) {
  const auto depth = static_cast<std::uint32_t>(levels_.size());
  const Level& around = levels_.back();
  const Iteration first{
      .start = now,
      .loopStart = now,
      .parent = around.iteration,
      .farAncestor = levels_[depth & (depth - 1)].iteration,
      .outerLoop = around.outermostOfItsLoop ? around.iteration
                                             : batch_->iterations[around.iteration].outerLoop,
      .loop = loop,
      .depth = depth,
      .registerEnd = frames_.back().registerEnd,
  };
  const LoopId source = program_.loops[loop].source;
  ++growTo(runningSources_, source);
  levels_.push_back({.loop = loop,
                     .source = source,
                     .start = now,
                     .outermostOfItsLoop = growTo(runningCopies_, loop)++ == 0});
  deepest_ = std::max<std::size_t>(deepest_, depth);
  if (depth == logs_.size()) grow(logs_.emplace_back());
  return first;
}

void RegionStack::grow(Log& log) {
  const std::uint64_t size = std::min(std::max<std::uint64_t>(log.count * 4, 4), maxLogSize_);
  Stamp* starts = rings_.emplace_back(std::make_unique_for_overwrite<Stamp[]>(size)).get();
  std::copy_n(log.ring.starts, log.count, starts);
  log.ring = {starts, size - 1};
}

LoopCounts& RegionStack::pop(Stamp now) {
  const Level& level = levels_.back();
  LoopCounts& counts = growTo(seen_.loops, level.loop);
  ++counts.invocations;
  counts.iterations += level.headers;
  counts.longestInvocation = std::max(counts.longestInvocation, level.headers);
  --runningCopies_[level.loop];
  // A recursive invocation's work is part of the outer one's already.
  if (--runningSources_[level.source] == 0) counts.instructions += timeOf(now - level.start);
  levels_.pop_back();
  return counts;
}

Stamp RegionStack::finish(LoopId loop, Stamp now) {
  if (!isInnermost(loop)) return 0;
  const LinkedLoop& linked = program_.loops[loop];
  const Iteration& last = batch_->iterations[iteration()];
  // A test at the top has begun an iteration that never enters the body.
  if (linked->testsFirst) --levels_.back().headers;
  const bool entered = levels_.back().headers > 0;
  pop(now);
  const bool open = std::ranges::any_of(linked.candidates, [&](const auto& candidate) {
    return !program_.isSettled(candidate.second);
  });
  if (!entered || !open) return 0;
  return linked->testsFirst ? last.previousStart : last.start;
}

void RegionStack::leave(std::uint32_t depth, Stamp now) {
  while (levels_.size() > frames_.back().levels + depth) pop(now).leftEarly = true;
}

template <typename Note> void RegionStack::forNewLoops(Stamp& through, Note note) {
  for (const Level* level = &levels_.back(); level->start > through; --level) note(level->loop);
  through = std::max(through, levels_.back().start);
}

void RegionStack::enter(Index function, const FunctionFacts& facts, std::uint64_t token,
                        SiteId callSite) {
  const Frame& caller = frames_.back();
  const SiteId lent = caller.borrowedSite != 0 ? caller.borrowedSite : callSite;
  frames_.push_back({function, static_cast<std::uint32_t>(levels_.size()), caller.registerEnd,
                     caller.registerEnd + facts.registers, facts.library ? lent : 0, token});
  FunctionState& state = growTo(functions_, function);
  if (state.running++ == 1) seen_.recursiveFunctions.insert(function);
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
