#include "cli/stability.h"

#include <algorithm>

namespace dp::cli {
namespace {

Stability stabilityOf(const LoopFinding& loop) {
  if (loop.verdictsOfRuns.size() < 2) return Stability::OneRun;
  const auto agrees = [&](const VerdictOfRun& own) { return own.verdict == loop.verdict; };
  return std::ranges::all_of(loop.verdictsOfRuns, agrees) ? Stability::Stable : Stability::Varies;
}

} // namespace

void RunVerdicts::add(const Profile& run, const std::vector<LoopFinding>& alone) {
  for (std::size_t i = 0; i < alone.size(); ++i)
    if (const LoopProfile& loop = run.loops[i]; loop.longestInvocation >= 2)
      byPlace_[{loop.where, loop.ordinal}].push_back({runs_, alone[i].verdict});
  ++runs_;
}

void RunVerdicts::fillIn(const Profile& sum, std::vector<LoopFinding>& loops) && {
  for (std::size_t i = 0; i < loops.size(); ++i) {
    loops[i].verdictsOfRuns = std::move(byPlace_[{sum.loops[i].where, sum.loops[i].ordinal}]);
    loops[i].stability = stabilityOf(loops[i]);
  }
}

} // namespace dp::cli
