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

  /// Whether an access that has touched bytes with this last write and read tells nothing new.
  [[nodiscard, gnu::always_inline]] bool knows(Stamp write, Stamp read, Stamp access,
                                               const Iteration& current) const {
    return knowsPair(write, access, current) && (read == 0 || knowsPair(read, access, current));
  }
  [[gnu::always_inline]] void compare(Stamp write, Stamp read, Stamp access,
                                      const Iteration& current) {
    if (!knowsPair(write, access, current)) learnPair(write, access, current);
    if (read != 0 && !knowsPair(read, access, current)) learnPair(read, access, current);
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
  [[nodiscard, gnu::always_inline]] bool knowsPair(Stamp earlier, Stamp access,
                                                   const Iteration& current) const {
    if (!isUpdate(access)) return !isUpdate(earlier) || isSpoilt(earlier, earlier, current);
    if (!isUpdate(earlier)) return isSpoilt(access, earlier, current);
    return ((earlier ^ access) & kSiteMask) == 0 ||
           (earlier & kSiteMask) == stateOf(access).relative;
  }
  /// Whether the update is marked in all loops that were running at `since` and still are.
  [[nodiscard, gnu::always_inline]] bool isSpoilt(Stamp update, Stamp since,
                                                  const Iteration& current) const {
    const Stamp through = stateOf(update).impureThrough;
    return current.loopStart <= through || since <= through || since < kFirstStamp;
  }
  void spoil(Stamp update, Stamp since, const Iteration& current) {
    if (!isSpoilt(update, since, current)) markImpure(update, since, *current.invocation);
  }
  void learnPair(Stamp earlier, Stamp access, const Iteration& current);
  void markImpure(Stamp update, Stamp since, const Invocation& current);
  void compareUpdates(Stamp earlier, Stamp access, const Iteration& current);

  const Program& program_;
  SparseTable<UpdateState, kMaxSites / 2> updates_;
  PairSet impure_;
  PairSet related_;
};

} // namespace dp
