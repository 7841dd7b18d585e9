// Notes one shard's carried dependences: which sites, how far apart, and in which iterations.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"
#include "parallel-analysis/program.h"

namespace dp {

struct TimeSpan {
  Stamp from = 0;
  Stamp until = 0;
};

class DependenceLog {
public:
  /// A link, with its row in the current batch.
  struct alignas(64) Entry {
    std::uint64_t key;
    std::uint64_t loopKey;
    HitRow row;
    Link* link;
    ObjectId object;
    /// The sources that add nothing in the iteration that was last noted.
    const Iteration* noted;
    TimeSpan alike;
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

  /// Notes a RAW or a WAW, and updates the entry's `alike`.
  [[gnu::always_inline]] void note(Entry& entry, Stamp source, const Iteration& carrier) {
    if (entry.noted == &carrier && source >= entry.alike.from && source < entry.alike.until) return;
    entry.noted = &carrier;
    entry.alike = widenAndHit(entry, source, carrier);
  }

  void handOver(DataObservations& seen) const;

private:
  static constexpr unsigned kRecentBits = 13;
  static constexpr unsigned kLoopShift = 2 * kSiteBits + kSpanBits;

  void recall(Entry& entry, std::uint64_t key, const Iteration& carrier, ObjectId object, Stamp source, Stamp sink);
  TimeSpan widenAndHit(const Entry& entry, Stamp source, const Iteration& carrier);
  void widen(Link& link, Stamp source, const Iteration& carrier) const;
  /// The start of the iteration `distance` before this one, or 0 if that is out of reach.
  [[nodiscard]] Stamp startBefore(const Iteration& iteration, std::uint64_t distance) const {
    // Entries of earlier invocations are earlier still, so they need no care.
    const StartLog& log = batch_->logs[iteration.invocation->depth];
    return distance < std::min<std::uint64_t>(iteration.logIndex, kExactDistance + 1)
               ? log.starts[(iteration.logIndex - distance) & log.mask]
               : 0;
  }

  Program& program_;
  Batch* batch_ = nullptr;
  SparseTable<Entry, 1U << kRecentBits> recent_;
  std::unordered_map<std::uint64_t, std::map<ObjectId, Link>> links_;
};

[[gnu::always_inline]] inline TimeSpan DependenceLog::widenAndHit(const Entry& entry, Stamp source,
                                                                  const Iteration& carrier) {
  Link& link = *entry.link;
  if (source >= carrier.previousStart) {
    link.minDistance = 1;
    entry.row.hit(carrier);
    return {carrier.previousStart, carrier.start};
  }
  const Stamp nearFrom = startBefore(carrier, kNearDistance - 1);
  // Nearly every distance lies between those seen, and two comparisons show that.
  const Stamp from = startBefore(carrier, link.maxDistance);
  const Stamp until =
      link.minDistance == 1 ? carrier.start : startBefore(carrier, link.minDistance - 1);
  entry.row.hit(carrier, source < nearFrom);
  if (source >= from && source < until) [[likely]]
    return {std::max(from, carrier.loopStart),
            entry.row.hasHit(carrier) ? until : std::min(until, nearFrom)};
  widen(link, source, carrier);
  return {source, source + 1};
}

} // namespace dp
