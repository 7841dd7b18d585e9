// What is remembered for each site, so that most accesses need no search.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/shortcut.h"

namespace dp {

/// Sources from outside the innermost loop that can tell a site nothing new until `until`. Either
/// no loop carries them, or one does whose current iteration has been noted for just such.
struct alignas(32) OuterSources {
  Stamp from; ///< With their site, if that matters.
  Stamp length;
  Stamp until;
  std::uint32_t siteMask; ///< 0 if it does not.
  std::uint32_t variant;  ///< For a flow, the sink's code. For a WAR, its object.

  [[nodiscard, gnu::always_inline]] bool covers(Stamp source, Stamp sink,
                                                std::uint32_t wanted) const {
    const Stamp since = source - from;
    return since < length && (since & siteMask) == 0 && sink < until && wanted == variant;
  }
};

/// For a WAR, the shortcut is the innermost loop's. For a flow, it is an outer loop's.
struct alignas(64) SiteMemo {
  OuterSources outer;
  Shortcut shortcut;
};

class SiteMemos {
public:
  [[gnu::always_inline]] SiteMemo& outerWrites(Stamp write, Stamp sink, AccessCode code) const {
    return outerWrites_.atScaled<kWayStep>(wayOf(write, sink, code));
  }
  [[gnu::always_inline]] Shortcut& innerWrites(Stamp write, Stamp sink, AccessCode code) const {
    return innerWrites_.atScaled<kWayStep>(wayOf(write, sink, code));
  }
  [[gnu::always_inline]] SiteMemo& reads(Stamp sink) const {
    return reads_.atScaled<stampOfSite(2)>(sink & kSiteNumberMask);
  }

private:
  /// A site's read, its write, and both in one record, share its ways.
  static constexpr std::size_t kWays = 2 * kSourceWays;

  [[gnu::always_inline]] static std::size_t wayOf(Stamp write, Stamp sink, AccessCode code) {
    return (sink & kSiteNumberMask) * kWays + ((write ^ code.bits()) & (kWays - 1) * kWayStep);
  }

  SparseTable<SiteMemo, kMaxSites / 2 * kWays> outerWrites_;
  SparseTable<Shortcut, kMaxSites / 2 * kWays> innerWrites_;
  SparseTable<SiteMemo, kMaxSites / 2> reads_;
};

} // namespace dp
