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

  void beginBatch(const Batch& batch) { iterations_ = batch.iterations.data(); }

  /// Two accesses, of which one or both are updates, have touched the same byte.
  void compare(Stamp earlier, Stamp access, const Iteration& current) {
    if (earlier >= kFirstStamp && siteOf(earlier) != siteOf(access) &&
        ((earlier | access) & kUpdateBit) != 0)
      compareSites(earlier, access, current);
  }

  /// The update overlaps part of an earlier one, so the two do not commute.
  void noteOverlap(Stamp earlier, Stamp access, const Iteration& current);

  void handOver(DataObservations& seen);

private:
  struct SiteState {
    Stamp impureThrough = 0;
    LoopId lastImpureIn = kNone;
    SiteId lastRelated = 0;
  };

  void compareSites(Stamp earlier, Stamp access, const Iteration& current);
  void markImpure(Stamp update, Stamp since, const Iteration& current);

  const Program& program_;
  const Iteration* iterations_ = nullptr;
  std::vector<SiteState> sites_;
  std::unordered_set<std::uint64_t> impure_;
  std::unordered_set<std::uint64_t> related_;
};

} // namespace dp
