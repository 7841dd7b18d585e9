#include "parallel-analysis/dependence_log.h"

#include <ranges>

namespace dp {

DependenceLog::Entry& DependenceLog::find(std::uint64_t key, DependenceKind kind, Stamp source,
                                          Stamp sink, LoopId loop, ObjectId object) {
  const auto [found, isNew] = entries_[key].try_emplace(object);
  if (isNew)
    found->second = {
        .key = key,
        .object = object,
        .link = {.dependence = program_.dependenceId(kind, loop, siteOf(source), siteOf(sink), object),
                 .source = siteOf(source),
                 .sink = siteOf(sink),
                 .maxDistance = 1}};
  return found->second;
}

bool DependenceLog::measure(Link& link, Stamp source, const Iteration& carrier) const {
  const StartLog& log = batch_->logs[carrier.depth];
  // Entries of earlier invocations are earlier still, so they need no care.
  const auto beyond = [&](std::uint64_t distance) {
    return distance < carrier.logIndex && distance <= kExactDistance &&
           source < log.starts[(carrier.logIndex - distance) & log.mask];
  };
  // Nearly every distance lies between those seen, and two comparisons show that.
  if (!beyond(link.minDistance - 1) || beyond(link.maxDistance)) [[unlikely]] {
    const auto distances = std::views::iota(1U, kExactDistance + 2);
    const std::uint32_t distance = *std::ranges::partition_point(distances, beyond);
    link.minDistance = std::min(link.minDistance, distance);
    link.maxDistance = std::max(link.maxDistance, distance);
  }
  return beyond(kNearDistance - 1);
}

void DependenceLog::handOver(DataObservations& seen) const {
  for (const auto& [key, byObject] : entries_)
    for (const auto& [object, entry] : byObject)
      if (entry.link.dependence != kNone) seen.links.push_back(entry.link);
}

} // namespace dp
