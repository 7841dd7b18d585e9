#include "parallel-analysis/update_purity.h"

namespace dp {

void UpdatePurity::compareSites(Stamp earlier, Stamp access, const Iteration& current) {
  const SiteId before = siteOf(earlier);
  const SiteId site = siteOf(access);
  if (program_.updateClass(before) != program_.updateClass(site))
    return noteOverlap(earlier, access, current);
  SiteId& lastRelated = growTo(sites_, site / 2).lastRelated;
  if (lastRelated != before && commonAncestor(iterations_, &current, earlier)->depth > 0) {
    lastRelated = before;
    related_.insert(pairOf(before, site));
  }
}

void UpdatePurity::noteOverlap(Stamp earlier, Stamp access, const Iteration& current) {
  if ((earlier & kUpdateBit) != 0) markImpure(earlier, earlier, current);
  if ((access & kUpdateBit) != 0) markImpure(access, earlier, current);
}

/// Marks the update in all loops that were running at `since` and still are.
void UpdatePurity::markImpure(Stamp update, Stamp since, const Iteration& current) {
  SiteState& state = growTo(sites_, siteOf(update) / 2);
  if (current.loopStart <= state.impureThrough) return;
  const Iteration* common = commonAncestor(iterations_, &current, since);
  for (const Iteration* around = common; around->loopStart > state.impureThrough;
       around = &iterations_[around->parent])
    if (std::exchange(state.lastImpureIn, around->loop) != around->loop)
      impure_.insert(pairOf(around->loop, siteOf(update)));
  state.impureThrough = std::max(state.impureThrough, common->loopStart);
}

void UpdatePurity::handOver(DataObservations& seen) {
  seen.impureUpdates.merge(impure_);
  seen.relatedUpdates.merge(related_);
}

} // namespace dp
