#include "parallel-analysis/dependence_log.h"

#include <ranges>

namespace dp {

void DependenceLog::beginBatch(Batch& batch) {
  batch_ = &batch;
  iterations_ = batch.iterations.data();
  for (Recent* recent : used_) recent->key &= ~kUsed;
  used_.clear();
}

void DependenceLog::recall(Recent& recent, std::uint64_t key, ObjectId object) {
  if ((recent.key & kUsed) == 0) used_.push_back(&recent);
  if (recent.link == nullptr || (recent.key | kUsed) != key || recent.object != object) {
    const auto [found, isNew] = links_[key].try_emplace(object);
    if (isNew) {
      const SiteId source = siteOf(key >> kSiteBits);
      const SiteId sink = siteOf(key);
      found->second = {program_.dependenceId(static_cast<DependenceKind>(key & kSpanMask),
                                             (key & ~kUsed) >> kLoopShift, source, sink, object),
                       source, sink};
    }
    recent.link = &found->second;
  }
  recent.key = key;
  recent.object = object;
  const DependenceId dependence = recent.link->dependence;
  recent.row = dependence == kNone ? HitRows::kDiscardedRow : batch_->hits.rowOf(dependence);
}

bool DependenceLog::measure(Link& link, Stamp source, const Iteration& carrier) const {
  const StartLog& log = batch_->logs[carrier.invocation->depth];
  const std::uint64_t index = batch_->logIndexes[&carrier - iterations_];
  const std::uint64_t reach = std::min<std::uint64_t>(index, kExactDistance + 1);
  // Entries of earlier invocations are earlier still, so they need no care.
  const auto beyond = [&](std::uint64_t distance) {
    return distance < reach && source < log.starts[(index - distance) & log.mask];
  };
  // Nearly every distance lies between those seen, and two comparisons show that.
  if ((link.minDistance > 2 && !beyond(link.minDistance - 1)) || beyond(link.maxDistance))
      [[unlikely]] {
    const auto distances = std::views::iota(1U, kExactDistance + 2);
    const std::uint32_t distance = *std::ranges::partition_point(distances, beyond);
    link.minDistance = std::min(link.minDistance, distance);
    link.maxDistance = std::max(link.maxDistance, distance);
  }
  return beyond(kNearDistance - 1);
}

void DependenceLog::handOver(DataObservations& seen) const {
  for (const auto& [key, byObject] : links_)
    for (const auto& [object, link] : byObject)
      if (link.dependence != kNone) seen.links.push_back(link);
}

} // namespace dp
