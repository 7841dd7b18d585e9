// Each thread has its own `errno`, so a pragma changes what is read from it after a loop that may
// set it. See static/errno_reads.h.
#pragma once

#include "parallel-analysis/observations.h"

namespace dp {

/// The loops of one stream that the present value of `errno` may come from.
class ErrnoTrail {
public:
  /// A loop that may set `errno` has ended.
  void add(LoopId loop) {
    if (std::exchange(growTo(listed_, loop), 1) == 0) loops_.push_back(loop);
  }

  /// `errno` has a value that owes nothing to them.
  void clear() {
    for (const LoopId loop : loops_) listed_[loop] = 0;
    loops_.clear();
  }

  /// The program reads `errno`, at the obstacle's place.
  void block(Index obstacle, ControlObservations& seen) {
    for (const LoopId loop : loops_) seen.obstacles.emplace(loop, obstacle, 0);
    clear();
  }

private:
  std::vector<LoopId> loops_;
  std::vector<std::uint8_t> listed_;
};

} // namespace dp
