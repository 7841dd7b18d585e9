#include "parallel-analysis/window_planner.h"

#include "model/loop_sample.h"

#include <bit>

namespace dp {
namespace {

/// A program with many busy loops gets fewer windows for each, which bounds their cost.
std::uint64_t mostWindows(std::uint64_t watchedSoFar) {
  if (watchedSoFar < 1500) return 64;
  return watchedSoFar < 3000 ? 32 : 16;
}

} // namespace

bool WindowPlanner::advance(LoopState& loop) {
  const std::uint64_t window = loop.iterations++ / kWindowIterations;
  if (window <= loop.window) return window == loop.window;
  const std::uint64_t most = mostWindows(++windowsWatched_);
  for (std::uint64_t first = window; loop.window < window;) {
    loop.thinning = std::bit_width(first / most);
    const std::uint64_t block = first >> loop.thinning;
    loop.window = windowKept(loop.thinning, block);
    first = (block + 1) << loop.thinning;
  }
  return window == loop.window;
}

void WindowPlanner::watch(Batch& batch, Iteration& iteration, const LoopState& loop) {
  const Invocation& invocation = *iteration.invocation;
  const std::uint32_t depth = invocation.depth;
  iteration.loopKey |= kWatchedBit;
  growTo(running_, depth) = iteration.start;
  if (depth >= open_.size()) open_.resize(depth + 1, kNone);
  open_[depth] = batch.watch.iterations.size();
  const bool runs = depth < batch.stillRunning.size() && batch.stillRunning[depth] == &iteration;
  batch.watch.iterations.push_back({&iteration, loop.window, invocation.end, !runs, loop.thinning});
}

void WindowPlanner::plan(Batch& batch) {
  Watch& plan = batch.watch;
  plan.iterations.clear();
  plan.sightings.clear();
  open_.clear();
  wanted_.assign(plan.loops.size(), 0);
  for (std::uint32_t depth = 1; depth < batch.inherited; ++depth) {
    Iteration& iteration = batch.iterations[depth];
    if (iteration.invocation->loop == kNone) continue;
    ++plan.loops[iteration.invocation->tally].inherited;
    if (depth >= running_.size() || running_[depth] != iteration.start) continue;
    watch(batch, iteration, {});
    wanted_[iteration.invocation->tally] = 1;
  }

  // Most batches have no window, and need no look at their iterations.
  std::uint64_t toFind = 0;
  for (std::size_t tally = 0; tally < plan.loops.size(); ++tally) {
    LoopState& loop = growTo(loops_, plan.loops[tally].id);
    const std::uint32_t fresh = batch.iterationsOfLoop[tally] - plan.loops[tally].inherited;
    plan.loops[tally].firstNumber = loop.iterations - plan.loops[tally].inherited;
    if (loop.iterations + fresh > loop.window * kWindowIterations) wanted_[tally] = 1;
    (wanted_[tally] != 0 ? toFind : loop.iterations) += fresh;
  }

  for (Iteration* iteration = &batch.iterations[batch.inherited]; toFind > 0; ++iteration) {
    const Invocation& invocation = *iteration->invocation;
    if (invocation.loop == kNone || wanted_[invocation.tally] == 0) continue;
    --toFind;
    if (invocation.depth < open_.size() && open_[invocation.depth] != kNone) {
      WatchedIteration& before = plan.iterations[std::exchange(open_[invocation.depth], kNone)];
      if (before.iteration->invocation == &invocation) before.end = iteration->start;
    }
    LoopState& loop = loops_[invocation.loop];
    if (advance(loop)) watch(batch, *iteration, loop);
  }
}

} // namespace dp
