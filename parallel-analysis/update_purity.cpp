#include "parallel-analysis/update_purity.h"

namespace dp {

void UpdatePurity::learnPair(Stamp earlier, Stamp access, const Iteration& current) {
  if (isUpdate(earlier & access))
    compareUpdates(earlier, access, current);
  else
    markImpure(isUpdate(access) ? access : earlier, earlier, *current.invocation);
}

void UpdatePurity::compareUpdates(Stamp earlier, Stamp access, const Iteration& current) {
  const SiteId before = siteOf(earlier);
  if (program_.updateClass(before) != program_.updateClass(siteOf(access)))
    return spoilBoth(earlier, access, current);
  const Invocation* common = earlier >= current.loopStart
                                 ? current.invocation
                                 : current.invocation->firstAfter(earlier).parent;
  if (!common->isInLoop()) return;
  related_.add(before, siteOf(access));
  stateOf(access).relative = earlier & kSiteMask;
}

void UpdatePurity::markImpure(Stamp update, Stamp since, const Invocation& current) {
  Stamp& through = stateOf(update).impureThrough;
  const Invocation* later = since < current.start ? &current.firstAfter(since) : nullptr;
  for (const Invocation* around = later != nullptr ? later->parent : &current;
       around->start > through; around = around->parent)
    if (!around->isStatement()) impure_.add(around->loop, siteOf(update));
  through = later != nullptr ? later->start - 1 : since;
}

void UpdatePurity::handOver(DataObservations& seen) {
  impure_.handOver(seen.impureUpdates);
  related_.handOver(seen.relatedUpdates);
}

} // namespace dp
