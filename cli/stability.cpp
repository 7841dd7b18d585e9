#include "cli/stability.h"

#include "parallel-analysis/loop_rules.h"

#include <algorithm>

namespace dp::cli {
namespace {

Stability stabilityOf(const LoopFinding& loop) {
  if (loop.verdictsOfRuns.size() < 2) return Stability::OneRun;
  const auto agrees = [&](const VerdictOfRun& own) { return own.verdict == loop.verdict; };
  return std::ranges::all_of(loop.verdictsOfRuns, agrees) ? Stability::Stable : Stability::Varies;
}

} // namespace

void compareRuns(std::span<const Run> runs, const Profile& sum, std::vector<LoopFinding>& loops) {
  std::map<std::pair<Location, std::uint32_t>, LoopFinding*> byPlace;
  for (std::size_t i = 0; i < loops.size(); ++i)
    byPlace[{sum.loops[i].where, sum.loops[i].ordinal}] = &loops[i];

  for (std::size_t run = 0; run < runs.size(); ++run) {
    const Profile& profile = runs.size() == 1 ? sum : runs[run].profile;
    const std::vector<LoopFinding> alone = runs.size() == 1 ? loops : judgeLoops(profile);
    for (std::size_t i = 0; i < alone.size(); ++i)
      if (const LoopProfile& loop = profile.loops[i]; loop.longestInvocation >= 2)
        byPlace.at({loop.where, loop.ordinal})->verdictsOfRuns.push_back({run, alone[i].verdict});
  }
  for (LoopFinding& loop : loops) loop.stability = stabilityOf(loop);
}

} // namespace dp::cli
