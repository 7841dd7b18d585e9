// A speculative iteration aborts only if it reads what one running beside it has yet to write. So
// what counts is not how often a dependence occurs, but how often it does at a short distance.
#include "speculation/candidates.h"

#include <algorithm>

namespace dp {
namespace {

/// Leaves runs of ten iterations between conflicts, enough to gain after the aborts.
constexpr double kMaxConflictRate = 0.1;

/// Running past the loop's end can be undone. Output, and what is not known, cannot.
bool canBeUndone(const Obstacle& obstacle) {
  return obstacle.kind < ObstacleKind::UnknownCall && obstacle.kind != ObstacleKind::HiddenState;
}

} // namespace

Speculation assessSpeculation(const LoopFinding& loop) {
  if (runsInParallel(loop.verdict)) return {.strategy = Strategy::Doall};
  if (loop.verdict != Verdict::Sequential || loop.iterations == 0) return {};

  double rate = 0;
  for (const Dependence& dependence : loop.dependences)
    if (dependence.kind == DependenceKind::Raw) rate += dependence.nearFrequency;
  // The end of an invocation stops the iterations after it, as a conflict would.
  const double ends = static_cast<double>(loop.invocations) / static_cast<double>(loop.iterations);
  const bool candidate =
      rate + ends <= kMaxConflictRate && std::ranges::all_of(loop.obstacles, canBeUndone);
  return {candidate, candidate ? Strategy::Tls : Strategy::None, std::min(rate, 1.0)};
}

} // namespace dp
