// Notes one shard's carried dependences: which sites, how far apart, and in which iterations.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"
#include "parallel-analysis/program.h"

namespace dp {

class DependenceLog {
public:
  /// A link, with its row in the current batch.
  struct Entry {
    std::uint64_t key;
    std::uint64_t loopKey;
    HitRow row;
    Link* link;
    ObjectId object;
  };

  explicit DependenceLog(Program& program) : program_(program) {}

  void beginBatch(Batch& batch) { batch_ = &batch; }

  /// `carrier` is the current iteration of the loop in an earlier one of which `source` lies.
  [[gnu::always_inline]] Entry& entryFor(DependenceKind kind, Stamp source, Stamp sink,
                                         const Iteration& carrier, ObjectId object) {
    // A WAR is known by its sink alone.
    const Stamp sourceSite = kind == DependenceKind::War ? 0 : source & kSiteMask;
    const std::uint64_t key = std::uint64_t{carrier.invocation->loop} << kLoopShift |
                              sourceSite << kSiteBits | (sink & kSiteMask) |
                              static_cast<unsigned>(kind);
    Entry& entry = recent_[(key + object) * 0x9E37'79B9'7F4A'7C15U >> (64 - kRecentBits)];
    if (entry.key != key || entry.loopKey != carrier.loopKey || entry.object != object) [[unlikely]]
      recall(entry, key, carrier, object, source, sink);
    return entry;
  }

  /// Notes the hit. Returns the times from which the same source site would add nothing more in
  /// this iteration.
  template <DependenceKind Kind>
  [[gnu::always_inline]] static TimeSpan note(const Entry& entry, Stamp source,
                                              const Iteration& carrier) {
    entry.row.hit(carrier);
    if (Kind == DependenceKind::War) return {carrier.loopStart, carrier.start};
    Link& link = *entry.link;
    // Nearly every distance lies between those seen, and two comparisons show that.
    if (source >= carrier.previousStart) {
      link.minDistance = 1;
      if (link.maxDistance == 1) return {carrier.previousStart, carrier.start};
    }
    const Stamp from = carrier.startBefore(link.maxDistance);
    const Stamp until =
        link.minDistance == 1 ? carrier.start : carrier.startBefore(link.minDistance - 1);
    if (source >= from && source < until) [[likely]]
      return {std::max(from, carrier.loopStart), until};
    widen(link, source, carrier);
    return {source, source + 1};
  }

  /// Follows `note` in a watched iteration, and narrows what that returned.
  TimeSpan sight(const Entry& entry, Stamp source, Stamp sink, const Iteration& carrier,
                 TimeSpan alike) {
    return sightings_.note(batch_->watch, entry.link->dependence, source, sink, carrier, alike);
  }

  void handOver(DataObservations& seen) const;

private:
  static constexpr unsigned kRecentBits = 13;
  static constexpr unsigned kLoopShift = 2 * kSiteBits + kSpanBits;

  void recall(Entry& entry, std::uint64_t key, const Iteration& carrier, ObjectId object,
              Stamp source, Stamp sink);
  static void widen(Link& link, Stamp source, const Iteration& carrier);

  Program& program_;
  Batch* batch_ = nullptr;
  SightingLog sightings_;
  SparseTable<Entry, 1U << kRecentBits> recent_;
  std::unordered_map<std::uint64_t, std::map<ObjectId, Link>> links_;
};

} // namespace dp
