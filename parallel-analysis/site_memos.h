// What is remembered for each site, so that most accesses need no search.
#pragma once

#include "parallel-analysis/mapping.h"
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

struct alignas(64) SiteMemo {
  struct Flows {
    BySourceSite<OuterSources> outer;
    BySourceSite<Shortcut> inner;
  };

  std::array<Flows, 3> flows; ///< For a read, a write, and both in one record.
  OuterSources outerReads;
  Shortcut innerReads;
};

class SiteMemos {
public:
  [[gnu::always_inline]] SiteMemo& of(Stamp access) const {
    return memos_.atScaled<stampOfSite(2)>(access & (kSiteMask - kUpdateBit));
  }

private:
  SparseTable<SiteMemo, kMaxSites / 2> memos_;
};

} // namespace dp
