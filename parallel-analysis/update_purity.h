// Tells a reduction in memory from a recurrence.
//
// `x += y` is a reduction in a loop only if nothing else touches `x` in the same invocation. Any
// other access is next to some update in the cell's history, so comparing each access with the
// cell's last read and write finds it. Updates that share a byte then share their fate.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"
#include "parallel-analysis/program.h"

namespace dp {

class UpdatePurity {
public:
  explicit UpdatePurity(const Program& program) : program_(program) {}

  /// Two accesses have touched the same byte.
  [[gnu::always_inline]] void compare(Stamp earlier, Stamp access, const Iteration& current) {
    if (((earlier ^ access) & kUpdateBit) != 0)
      spoil((access & kUpdateBit) != 0 ? access : earlier, earlier, current);
    else if ((access & kUpdateBit) != 0 && ((earlier ^ access) & kSiteMask) != 0)
      compareUpdates(earlier, access, current);
  }

  /// The two updates have touched the same byte, and do not commute.
  void spoilBoth(Stamp earlier, Stamp access, const Iteration& current) {
    spoil(earlier, earlier, current);
    spoil(access, earlier, current);
  }

  void handOver(DataObservations& seen);

private:
  /// The update is marked in every running loop that began by this time.
  Stamp& impureThrough(Stamp update) { return impureThrough_[siteOf(update) / 2]; }
  /// Marks the update in all loops that were running at `since` and still are.
  [[gnu::always_inline]] void spoil(Stamp update, Stamp since, const Iteration& current) {
    const Stamp through = impureThrough(update);
    if (current.loopStart > through && since > through && since >= kFirstStamp)
      markImpure(update, since, *current.invocation);
  }
  void markImpure(Stamp update, Stamp since, const Invocation& current);
  void compareUpdates(Stamp earlier, Stamp access, const Iteration& current);

  const Program& program_;
  SparseTable<Stamp, kMaxSites / 2> impureThrough_;
  PairSet impure_;
  PairSet related_;
};

} // namespace dp
