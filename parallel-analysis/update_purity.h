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

  /// The access has touched bytes with this last write and read.
  [[gnu::always_inline]] void compare(Stamp write, Stamp read, Stamp access,
                                      const Iteration& current) {
    if (isUpdate(access)) {
      meetUpdate(write, access, current);
      if (read != 0) meetUpdate(read, access, current);
      return;
    }
    if (isUpdate(write)) spoil(write, write, current);
    if (isUpdate(read)) spoil(read, read, current);
  }

  /// The two updates have touched the same byte, and do not commute.
  void spoilBoth(Stamp earlier, Stamp access, const Iteration& current) {
    spoil(earlier, earlier, current);
    spoil(access, earlier, current);
  }

  void handOver(DataObservations& seen);

private:
  struct UpdateState {
    Stamp impureThrough; ///< The update is marked in every running loop that began by this time.
    Stamp relative;      ///< The site of an update that it is known to be related to.
  };

  [[nodiscard]] UpdateState& stateOf(Stamp update) const {
    return updates_.atScaled<stampOfSite(2)>(update & kSiteNumberMask);
  }
  [[gnu::always_inline]] void meetUpdate(Stamp earlier, Stamp update, const Iteration& current) {
    if (!isUpdate(earlier))
      spoil(update, earlier, current);
    else if (((earlier ^ update) & kSiteMask) != 0 &&
             (earlier & kSiteMask) != stateOf(update).relative) [[unlikely]]
      compareUpdates(earlier, update, current);
  }
  /// Marks the update in all loops that were running at `since` and still are.
  [[gnu::always_inline]] void spoil(Stamp update, Stamp since, const Iteration& current) {
    const Stamp through = stateOf(update).impureThrough;
    if (current.loopStart > through && since > through && since >= kFirstStamp) [[unlikely]]
      markImpure(update, since, *current.invocation);
  }
  void markImpure(Stamp update, Stamp since, const Invocation& current);
  void compareUpdates(Stamp earlier, Stamp access, const Iteration& current);

  const Program& program_;
  SparseTable<UpdateState, kMaxSites / 2> updates_;
  PairSet impure_;
  PairSet related_;
};

} // namespace dp
