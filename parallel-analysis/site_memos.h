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
  ObjectId object;

  [[nodiscard, gnu::always_inline]] bool covers(Stamp source, Stamp sink, ObjectId touched) const {
    const Stamp since = source - from;
    return since < length && (since & siteMask) == 0 && sink < until && touched == object;
  }
};

struct alignas(64) ReadMemo {
  OuterSources outer;
  Shortcut inner;
};

class SiteMemos {
public:
  [[gnu::always_inline]] OuterSources& outerWrites(Stamp write, Stamp sink, AccessCode code) const {
    return outerWrites_.atScaled<kWayStep>(wayOf(write, sink, code));
  }
  [[gnu::always_inline]] Shortcut& innerWrites(Stamp write, Stamp sink, AccessCode code) const {
    return innerWrites_.atScaled<kWayStep>(wayOf(write, sink, code));
  }
  [[gnu::always_inline]] ReadMemo& reads(Stamp sink) const {
    return reads_.atScaled<stampOfSite(2)>(sink & kSiteNumberMask);
  }

private:
  static constexpr std::size_t kWaysOfKind = kMaxSites / 2 * kSourceWays;

  /// A site has ways for a read, for a write, and for both in one record.
  [[gnu::always_inline]] static std::size_t wayOf(Stamp write, Stamp sink, AccessCode code) {
    return code.kindTimes(kWaysOfKind * kWayStep) + (sink & kSiteNumberMask) * kSourceWays +
           scaledWayOf(write);
  }

  SparseTable<OuterSources, 3 * kWaysOfKind> outerWrites_;
  SparseTable<Shortcut, 3 * kWaysOfKind> innerWrites_;
  SparseTable<ReadMemo, kMaxSites / 2> reads_;
};

} // namespace dp
