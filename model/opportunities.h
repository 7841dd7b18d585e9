// What is worth doing, across loops, tasks and pipelines.
#pragma once

#include "model/terms.h"

#include <optional>
#include <vector>

namespace dp {

/// What gains less is not worth a change.
inline constexpr double kLeastSpeedUp = 1.05;

enum class Effort : std::uint8_t {
  Low,    ///< Pragmas alone.
  Medium, ///< A local rewrite too: a counted loop, a renamed array, an atomic update, a cut-off.
  High,   ///< A new structure, or hardware that speculates.
};

constexpr std::string_view nameOf(Effort effort) {
  return std::array{"low", "medium", "high"}.at(static_cast<std::size_t>(effort));
}

enum class OpportunityKind : std::uint8_t {
  Loop,        ///< A parallel loop, a reduction, or one that needs renaming.
  Speculation, ///< A sequential loop, run by its strategy.
  Tasks,
  Pipeline,
};

constexpr std::string_view nameOf(OpportunityKind kind) {
  return std::array{"loop", "speculation", "tasks", "pipeline"}.at(static_cast<std::size_t>(kind));
}

struct Opportunity {
  OpportunityKind kind{};
  std::size_t subject = 0; ///< Indexes Findings::loops, or for tasks and pipelines ::regions.
  Effort effort{};
  double coverage = 0;
  double speedUp = 1; ///< Of the loop or region, on Ranking::cores cores.
  double gain = 0;    ///< The share of the whole program's time that it would save by itself.
  /// A better one, as an index of the ranking, that this one lies in or around. Only one counts.
  std::optional<std::size_t> alternativeTo;
};

struct ProgramSpeedUp {
  unsigned cores = 0;
  double speedUp = 1;
};

struct Ranking {
  unsigned cores = 0;
  /// Best first. Alternatives come after all that are none.
  std::vector<Opportunity> opportunities;
  /// For 2, 4, ... 64 cores, with every opportunity taken that is no alternative.
  std::vector<ProgramSpeedUp> program;
};

/// What would take a group of blockers out of a loop's way.
enum class Remedy : std::uint8_t {
  Privatise,     ///< It is scratch space: a copy for each iteration or thread.
  Reduce,        ///< It is mostly updated: a partial result for each thread.
  SeedPerTask,   ///< It is a random generator's state: `rand_r` or the like, with its own seed.
  OrderedOutput, ///< Collect each iteration's output, and write it in order.
  ReadAhead,     ///< Read the input in order, and hand out pieces of it.
  CopyState,     ///< Cut the work into independent pieces, each with its own copy of the state.
  CountedLoop,   ///< The loop's own form: give it a count, or flag the exit instead of taking it.
};

constexpr std::string_view nameOf(Remedy remedy) {
  return std::array{"privatise",  "reduce",     "seed-per-task", "ordered-output",
                    "read-ahead", "copy-state", "counted-loop"}
      .at(static_cast<std::size_t>(remedy));
}

struct BlockerGroup {
  /// A struct's type, a variable or a stream. Empty for CountedLoop.
  std::string name;
  bool isStruct = false;
  std::vector<std::string> variables; ///< As the dependences spell them, or library functions.
  Remedy remedy{};
};

/// A heavy loop that only a few data structures block.
struct NearMiss {
  std::size_t loop = 0;             ///< Indexes Findings::loops.
  std::vector<BlockerGroup> groups; ///< The one with the most variables first.
  Effort effort{};
};

/// The loop or region at `inner` ran this long directly inside that at `outer`, through any calls.
/// An `outer` without a file is the program. A region's place has column 0.
struct Nesting {
  Location outer;
  Location inner;
  std::uint64_t instructions = 0; ///< Recursion is counted once.
};

} // namespace dp
