#include "speculation/ranking.h"

#include <algorithm>

namespace dp {
namespace {

constexpr double kCores = 16;
/// Starting and joining a team of threads takes a microsecond or two.
constexpr double kForkJoinInstructions = 5000;
/// A gain that needs a rewrite or special hardware counts for less than one that needs a pragma.
constexpr double kIndirectGain = 0.5;

double savedShare(const LoopFinding& loop) {
  const bool indirect = loop.verdict == Verdict::NeedsRenaming || loop.speculation.candidate;
  if (!indirect && !runsInParallel(loop.verdict)) return 0;
  const auto invocations = static_cast<double>(loop.invocations);
  const double threads = std::min(kCores, static_cast<double>(loop.iterations) / invocations);
  const double overhead =
      kForkJoinInstructions * invocations / static_cast<double>(loop.instructions);
  return loop.coverage * std::max(0.0, 1 - 1 / threads - overhead) * (indirect ? kIndirectGain : 1);
}

} // namespace

void rankLoops(std::vector<LoopFinding>& loops) {
  std::ranges::stable_sort(loops, std::greater(), [](const LoopFinding& loop) {
    return std::pair(savedShare(loop), loop.coverage);
  });
}

} // namespace dp
