#include "parallel-analysis/dependence_log.h"

#include <ranges>

namespace dp {
namespace {

Stamp siteInKey(DependenceKind kind, Stamp source) {
  return kind == DependenceKind::War ? 0 : source & kSiteMask;
}

[[gnu::noinline]] void widen(Link& link, Stamp source, const Iteration& carrier) {
  const auto distances = std::views::iota(1U, kExactDistance + 2);
  const std::uint32_t distance = *std::ranges::partition_point(
      distances, [&](std::uint32_t back) { return source < carrier.startBefore(back); });
  link.minDistance = std::min(link.minDistance, distance);
  link.maxDistance = std::max(link.maxDistance, distance);
}

/// Returns the times whose distances the link then covers.
[[gnu::always_inline]] inline TimeSpan noteDistance(Link& link, Stamp source,
                                                    const Iteration& carrier) {
  if (source >= carrier.previousStart) link.minDistance = 1;
  const Stamp from = carrier.startBefore(link.maxDistance);
  const Stamp until =
      link.minDistance == 1 ? carrier.start : carrier.startBefore(link.minDistance - 1);
  if (source >= from && source < until) [[likely]]
    return {std::max(from, carrier.loopStart), until};
  widen(link, source, carrier);
  return instantOf(source);
}

} // namespace

void DependenceLog::endBatch() {
  for (Shortcut* shortcut : open_) *shortcut = {.variant = shortcut->variant};
  open_.clear();
}

[[gnu::noinline]] Link& DependenceLog::linkFor(const Sink& sink, Stamp source,
                                               const Iteration& carrier, ObjectId object) {
  const LoopId loop = carrier.invocation->loop;
  const std::uint64_t key = SinkTag(static_cast<unsigned>(sink.kind), sink.stamp, 0).bits |
                            keyOfLoop(loop) | siteInKey(sink.kind, source);
  const auto [found, isNew] = links_.try_emplace({key, object});
  Link& link = found->second;
  if (!isNew) return link;
  link = {program_.dependenceId(sink.kind, loop, siteOf(source), siteOf(sink.stamp), object),
          siteOf(source), siteOf(sink.stamp)};
  if (sink.kind == DependenceKind::War) {
    link.witnessed = sink.stamp;
    widen(link, source, carrier);
  }
  return link;
}

[[gnu::noinline]] void DependenceLog::addRows(Entry& entry, const Invocation& carrier) {
  for (const Link* link : entry.links) __builtin_prefetch(link, 1);
  const auto rowOf = [&](DependenceId dependence) {
    return batch_->hits.rowOf(dependence, carrier.tally, batch_->iterationsOfLoop[carrier.tally]);
  };
  const auto [first, second] = entry.dependences;
  const HitRow row = rowOf(first);
  entry.shortcut.rows = {row, second == first ? row : rowOf(second)};
  open_.push_back(&entry.shortcut);
}

[[gnu::always_inline]] inline DependenceLog::Entry&
DependenceLog::prepare(SinkTag tag, std::span<const Sink> sinks, Stamp source,
                       const Iteration& carrier, ObjectId object) {
  const std::uint64_t key =
      tag.bits | (carrier.loopKey & ~kWatchedBit) | siteInKey(sinks.front().kind, source);
  Entry& entry = entryFor(key, tag.variant);
  if (entry.key != key || entry.shortcut.variant != tag.variant) [[unlikely]] {
    Link& first = linkFor(sinks.front(), source, carrier, object);
    Link& last = sinks.size() == 1 ? first : linkFor(sinks.back(), source, carrier, object);
    entry = {{.variant = tag.variant}, key, {&first, &last}, {first.dependence, last.dependence}};
  }
  if (entry.shortcut.rows[0].words() == nullptr) addRows(entry, *carrier.invocation);
  return entry;
}

[[gnu::always_inline]] inline void DependenceLog::open(Shortcut* own, const Entry& entry,
                                                       SinkTag tag, const Iteration& carrier) {
  if (own == nullptr || isWatched(carrier) || entry.shortcut.key == 0) return;
  if (own->key == 0) open_.push_back(own);
  *own = entry.shortcut;
  own->key ^= tag.bits;
}

template <std::size_t Count>
TimeSpan DependenceLog::noteFlow(SinkTag tag, std::array<Sink, Count> sinks, Stamp source,
                                 const Iteration& carrier, ObjectId object, Shortcut* own) {
  Entry& entry = prepare(tag, sinks, source, carrier, object);
  Shortcut& shortcut = entry.shortcut;
  TimeSpan alike{carrier.loopStart, carrier.start};
  std::uint32_t gap = 0;
  std::uint32_t reach = ~0U;
#pragma GCC unroll 2
  for (std::size_t index = 0; index < Count; ++index) {
    Link& link = *entry.links[index];
    shortcut.rows[index].hit(carrier);
    alike.narrowTo(noteDistance(link, source, carrier));
    gap = std::max(gap, link.minDistance - 1);
    reach = std::min(reach, link.maxDistance);
    if (isWatched(carrier)) [[unlikely]]
      alike = sightings_.note(batch_->watch, link.dependence, source, sinks[index].stamp, carrier,
                              alike);
  }
  shortcut.gap = gap;
  shortcut.reach = reach;
  shortcut.key =
      gap >> Shortcut::kGapBits != 0 ? 0 : entry.key | (gap > 0 ? Shortcut::kDistant : 0);
  open(own, entry, tag, carrier);
  return alike;
}

template TimeSpan DependenceLog::noteFlow(SinkTag, std::array<Sink, 1>, Stamp, const Iteration&,
                                          ObjectId, Shortcut*);
template TimeSpan DependenceLog::noteFlow(SinkTag, std::array<Sink, 2>, Stamp, const Iteration&,
                                          ObjectId, Shortcut*);

TimeSpan DependenceLog::noteWar(Stamp sink, Stamp source, const Iteration& carrier, ObjectId object,
                                bool overwritesInput, Shortcut* own) {
  const SinkTag tag = SinkTag::ofWar(sink, object);
  Entry& entry = prepare(tag, std::array{Sink{DependenceKind::War, sink}}, source, carrier, object);
  Link& link = *entry.links[0];
  link.overwritesInput |= overwritesInput;
  entry.shortcut.rows[0].hit(carrier);
  entry.shortcut.reach = link.overwritesInput ? 1 : 0;
  entry.shortcut.key = entry.key;
  open(own, entry, tag, carrier);
  const TimeSpan alike{carrier.loopStart, carrier.start};
  return isWatched(carrier)
             ? sightings_.note(batch_->watch, link.dependence, source, sink, carrier, alike)
             : alike;
}

void DependenceLog::handOver(DataObservations& seen) const {
  for (const Link& link : std::views::values(links_))
    if (link.dependence != kNone) seen.links.push_back(link);
}

} // namespace dp
