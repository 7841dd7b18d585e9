// Chooses the iterations that are watched. A loop's iterations are numbered through all of its
// invocations, and cut into windows. At first every window is watched. Each time that the count
// doubles, half as many are, so that a bounded number of them is spread evenly over the run.
#pragma once

#include "parallel-analysis/batch.h"

#include <bit>

namespace dp {

inline constexpr std::uint64_t kWindowIterations = 64;

/// One in 2^this many windows is kept, of a loop that has got as far as `window`.
constexpr unsigned thinningAt(std::uint64_t window) {
  constexpr unsigned kMostWindows = 32;
  return std::bit_width(window / kMostWindows);
}

class WindowPlanner {
public:
  /// Follows the decoder, and precedes the shards.
  void plan(Batch& batch);

private:
  struct LoopState {
    std::uint64_t iterations = 0;
    std::uint64_t window = 0; ///< The next one to watch, or the current.
  };

  /// Returns whether the iteration is to be watched.
  static bool advance(LoopState& loop);
  void watch(Batch& batch, Iteration& iteration, std::uint64_t window);

  std::vector<LoopState> loops_;
  std::vector<Stamp> running_; ///< By depth, the start of the latest watched iteration.
  /// By depth, the watched iteration whose successor has not been found.
  std::vector<std::uint32_t> open_;
  std::vector<std::uint8_t> wanted_; ///< By Invocation::tally.
};

} // namespace dp
