#include "parallel-analysis/update_purity.h"

namespace dp {
namespace {

/// Spares most insertions into a set, by remembering the last two ids. Zeroes stand for none.
bool isNews(std::uint32_t (&recent)[2], std::uint32_t id) {
  if (recent[0] == id + 1 || recent[1] == id + 1) return false;
  recent[1] = std::exchange(recent[0], id + 1);
  return true;
}

} // namespace

void UpdatePurity::compareUpdates(Stamp earlier, Stamp access, const Iteration& current) {
  const SiteId before = siteOf(earlier);
  if (program_.updateClass(before) != program_.updateClass(siteOf(access)))
    return spoilBoth(earlier, access, current);
  const bool inOneLoop = earlier >= current.loopStart
                             ? current.invocation->depth > 0
                             : current.invocation->firstAfter(earlier).depth > 1;
  if (inOneLoop && isNews(stateOf(access).lastRelated, before))
    related_.insert(pairOf(before, siteOf(access)));
}

void UpdatePurity::markImpure(Stamp update, Stamp since, const Invocation& current) {
  SiteState& state = stateOf(update);
  const Invocation* later = since < current.start ? &current.firstAfter(since) : nullptr;
  for (const Invocation* around = later != nullptr ? later->parent : &current;
       around->start > state.impureThrough; around = around->parent)
    if (isNews(state.lastImpureIn, around->loop))
      impure_.insert(pairOf(around->loop, siteOf(update)));
  state.impureThrough = later != nullptr ? later->start - 1 : since;
}

void UpdatePurity::handOver(DataObservations& seen) {
  seen.impureUpdates.merge(impure_);
  seen.relatedUpdates.merge(related_);
}

} // namespace dp
