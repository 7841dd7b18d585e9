// Each thread has its own `errno`, so a pragma changes what is read from it after a loop that may
// set it. See static/errno_reads.h.
#pragma once

#include "parallel-analysis/observations.h"

#include <algorithm>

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

  /// The loop has not only the means to change `errno`, but was seen to.
  void noteChange(LoopId loop) {
    if (std::ranges::count(changing_, loop) == 0) changing_.push_back(loop);
  }
  [[nodiscard]] bool hasChanges() const { return !changing_.empty(); }

  /// Unknown code runs, or a forked child. To take that for a read of all that loops may have set
  /// would block nearly every loop with a call.
  void expose(ControlObservations& seen) {
    for (const LoopId loop : changing_)
      if (growTo(listed_, loop) != 0) seen.exposedErrno.insert(loop);
  }

private:
  std::vector<LoopId> changing_;
  std::vector<LoopId> loops_;
  std::vector<std::uint8_t> listed_;
};

} // namespace dp
