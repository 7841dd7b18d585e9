#include "parallel-analysis/dependence_log.h"

#include <ranges>

namespace dp {

void DependenceLog::recall(Entry& entry, std::uint64_t key, const Iteration& carrier,
                           ObjectId object, Stamp source, Stamp sink) {
  const Invocation& invocation = *carrier.invocation;
  if (entry.link == nullptr || entry.key != key || entry.object != object) {
    const auto [found, isNew] = links_[key].try_emplace(object);
    if (isNew) {
      const auto kind = static_cast<DependenceKind>(key & kSpanMask);
      found->second = {
          program_.dependenceId(kind, invocation.loop, siteOf(source), siteOf(sink), object),
          siteOf(source), siteOf(sink)};
      if (kind == DependenceKind::War) {
        found->second.witnessed = sink;
        widen(found->second, source, carrier);
      }
    }
    entry = {.key = key, .link = &found->second, .object = object};
  }
  entry.loopKey = carrier.loopKey;
  entry.row = batch_->hits.rowOf(entry.link->dependence, invocation.tally,
                                 batch_->iterationsOfLoop[invocation.tally]);
}

void DependenceLog::widen(Link& link, Stamp source, const Iteration& carrier) {
  const auto distances = std::views::iota(1U, kExactDistance + 2);
  const std::uint32_t distance = *std::ranges::partition_point(
      distances, [&](std::uint32_t back) { return source < carrier.startBefore(back); });
  link.minDistance = std::min(link.minDistance, distance);
  link.maxDistance = std::max(link.maxDistance, distance);
}

void DependenceLog::handOver(DataObservations& seen) const {
  for (const auto& [key, byObject] : links_)
    for (const auto& [object, link] : byObject)
      if (link.dependence != kNone) seen.links.push_back(link);
}

} // namespace dp
