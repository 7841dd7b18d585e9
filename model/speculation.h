// How a loop's dependences behave, and what running it in parallel would gain on a modelled
// machine.
#pragma once

#include "model/ddg.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

namespace dp {

/// The ways to run a loop, simplest first.
enum class Strategy : std::uint8_t { Doall, Doacross, Tls, Hybrid, None };

constexpr std::string_view nameOf(Strategy strategy) {
  return std::array{"doall", "doacross", "tls", "hybrid", "none"}.at(
      static_cast<std::size_t>(strategy));
}

/// Where, among its loop's iterations, a dependence occurs.
enum class Rhythm : std::uint8_t {
  Constant,  ///< In every iteration that has a predecessor.
  Scattered, ///< Here and there, all through the run.
  Bursts,    ///< In streaks of consecutive iterations, at least twice as long as chance would give.
  Phases,    ///< In some parts of the run, and hardly at all in others.
};

constexpr std::string_view nameOf(Rhythm rhythm) {
  return std::array{"constant", "scattered", "bursts", "phases"}.at(
      static_cast<std::size_t>(rhythm));
}

/// What the loop's strategy does about a dependence.
enum class Handling : std::uint8_t {
  None,        ///< The loop has no strategy.
  Speculate,   ///< Run ahead, and squash the iteration if it read too early.
  Synchronise, ///< Wait for the previous iteration.
  Buffer,      ///< A WAR or WAW, which buffered writes and in-order commit resolve.
};

constexpr std::string_view nameOf(Handling handling) {
  return std::array{"none", "speculate", "synchronise", "buffer"}.at(
      static_cast<std::size_t>(handling));
}

/// Bucket `b` of a histogram holds the distances up to 2^b that no earlier one holds: 1, 2, 3 to 4,
/// 5 to 8 and so on. The last holds those past kExactDistance.
constexpr std::size_t distanceBucket(std::uint32_t distance) {
  return std::bit_width(std::min(distance - 1, kExactDistance));
}

struct DependenceBehaviour {
  Rhythm rhythm = Rhythm::Scattered;
  double meanBurst = 0; ///< The mean length of its streaks of consecutive iterations.
  /// Its frequency in up to 32 successive parts of the loop's iterations, in the longest run.
  std::vector<double> phases;
  /// By distanceBucket, the share of its sampled iterations whose nearest source lay that far back.
  /// Trailing zeros are left out. Empty for a WAR, and where no window met the dependence.
  std::vector<double> distances;
  /// The spread of its frequency across the stored runs in which the loop ran.
  double lowestFrequency = 0;
  double highestFrequency = 0;
  Handling handling = Handling::None;
  double abortRate = 0; ///< The share of iterations that it squashes; see Speculation::abortRate.
};

/// Speed-ups on one number of cores. That of a model is 0 where it cannot run the loop, and the
/// others are 0 too where DOALL can.
struct Prediction {
  unsigned cores = 0;
  double doall = 0;
  double doacross = 0;
  double tls = 0;
  double hybrid = 0;
  double limit = 0;   ///< The dataflow limit: only true dependences wait, and nothing has a cost.
  double loop = 1;    ///< Under the loop's strategy; 1 if it has none.
  double program = 1; ///< The whole program's, with just this loop run that way.
};

/// The same loop on another of the named machines.
struct MachinePrediction {
  std::string machine;
  Strategy strategy = Strategy::None;
  std::vector<Prediction> predictions;
};

/// The compile-time DDG against the oracle, for a loop that `run --trace` recorded.
struct GraphComparison {
  Ddg oracle;
  Ddg compileTime;
  /// HELIX's, for 2, 4, ... 64 cores. Empty if the loop cannot be modelled.
  std::vector<double> oracleSpeedUps;
  std::vector<double> compileTimeSpeedUps;

  auto fields() { return std::tie(oracle, compileTime, oracleSpeedUps, compileTimeSpeedUps); }
};

struct Speculation {
  /// The strategy is Tls or Hybrid, and `speedUp` is at least 2.
  bool candidate = false;
  Strategy strategy = Strategy::None;
  unsigned cores = 0;        ///< Of the machine that the strategy and the next four are for.
  double speedUp = 1;        ///< Of the loop, under the strategy.
  double programSpeedUp = 1; ///< Of the whole program.
  /// The share of iterations that are squashed: under Hybrid if that is the strategy, else Tls.
  double abortRate = 0;
  /// Likewise, the share that fill the buffer for speculative writes, and wait to be the oldest.
  double overflowRate = 0;
  /// For 2, 4, ... 64 cores. Empty if the loop is cold, or has effects that are not known.
  std::vector<Prediction> predictions;

  /// The share of iterations with a true dependence on an earlier one. Where several dependences
  /// leave that open, it is estimated from the windows.
  double conflictRate = 0;
  /// With its iterations dealt out in equal blocks, the heaviest block over the mean.
  double unevenness = 1;
  double constantShare = 0; ///< The share of the loop's dependences whose rhythm is Constant.
  /// The loop may end early, and the strategy starts iterations before that is known.
  bool controlSpeculation = false;
  /// The library functions that it calls and that cannot be rolled back, such as `printf`.
  std::vector<std::string> irrevocable;

  /// The models saw this many windows, which span the run; 0 if they saw every iteration.
  std::uint32_t windows = 0;
  std::uint64_t sampledIterations = 0; ///< In those windows.

  std::string machine;                          ///< The one that all of the above is for.
  std::vector<MachinePrediction> otherMachines; ///< If the strategy is Doacross, Tls or Hybrid.
  std::optional<GraphComparison> graphs;        ///< If there is a trace, and the bitcode was kept.
};

} // namespace dp
