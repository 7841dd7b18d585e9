#pragma once

#include "parallel-analysis/hit_rows.h"

namespace dp {

/// What it takes to note a known dependence again, which is just to mark the iteration as hit. It
/// serves one or two sinks, one source site and one loop, for one batch.
struct alignas(32) Shortcut {
  /// In the key, this says that no source in the previous iteration has been seen.
  static constexpr std::uint64_t kDistant = 2;
  static constexpr unsigned kGapBits = 15;

  std::uint64_t key = 0;
  std::array<HitRow, 2> rows{};
  std::uint32_t variant = 0;
  /// The distances past `gap`, up to `reach`, are within those seen. For a WAR, `reach` is 1 once
  /// it has overwritten its loop's input.
  std::uint32_t gap : kGapBits = 0;
  std::uint32_t reach : 32 - kGapBits = 0;

  static std::uint64_t flowKey(Stamp source, const Iteration& carrier) {
    return (source & kSiteMask) | carrier.loopKey;
  }
  /// A WAR is known by its sink alone.
  static std::uint64_t warKey(const Iteration& carrier) { return carrier.loopKey; }

  /// Whether it is enough to hit the rows.
  [[nodiscard, gnu::always_inline]] bool takesFlow(std::uint64_t wanted, Stamp source,
                                                   const Iteration& carrier) const {
    if (source >= carrier.previousStart) return key == wanted;
    return (key & ~kDistant) == wanted && source >= carrier.startBefore(reach) &&
           (key == wanted || source < carrier.startBefore(gap));
  }
  [[nodiscard, gnu::always_inline]] bool takesWar(std::uint64_t wanted,
                                                  bool overwritesInput) const {
    return key == wanted && (!overwritesInput || reach != 0);
  }

  /// The times of the sources that it takes.
  [[nodiscard]] TimeSpan flowSources(const Iteration& carrier) const {
    return {std::max(carrier.startBefore(reach), carrier.loopStart),
            gap == 0 ? carrier.start : carrier.startBefore(gap)};
  }
};

/// What a sink knows is kept in ways, by its source. Sites are numbered as they first run, so the
/// sources in one loop mostly get different ones.
inline constexpr std::size_t kSourceWays = 4;
inline constexpr Stamp kWayStep = stampOfSite(2);
/// The way, times `kWayStep`.
constexpr std::size_t scaledWayOf(Stamp source) { return source & (kSourceWays - 1) * kWayStep; }

} // namespace dp
