// Chooses the iterations that are watched. A loop's iterations are numbered through all of its
// invocations, and cut into windows. At first every window is watched. Each time that the count
// doubles, half as many are, so that a bounded number of them is spread evenly over the run.
#pragma once

#include "parallel-analysis/batch.h"

namespace dp {

inline constexpr std::uint64_t kWindowIterations = 32;

class WindowPlanner {
public:
  /// Follows the decoder, and precedes the shards.
  void plan(Batch& batch);

private:
  struct LoopState {
    std::uint64_t iterations = 0;
    std::uint64_t window = 0; ///< The next one to watch, or the current.
    std::uint8_t thinning = 0;
  };

  /// Returns whether the iteration is to be watched.
  bool advance(LoopState& loop);
  void watch(Batch& batch, Iteration& iteration, const LoopState& loop);

  std::uint64_t windowsWatched_ = 0; ///< Of all loops.
  std::vector<LoopState> loops_;
  std::vector<Stamp> running_; ///< By depth, the start of the latest watched iteration.
  /// By depth, the watched iteration whose successor has not been found.
  std::vector<std::uint32_t> open_;
  std::vector<std::uint8_t> wanted_; ///< By Invocation::tally.
};

} // namespace dp
