// What dp-hybrid concludes about a program. Every report format renders this and nothing else.
#pragma once

#include "model/opportunities.h"
#include "model/proofs.h"
#include "model/speculation.h"
#include "model/task_findings.h"
#include "model/terms.h"
#include "model/thread_sharing.h"
#include "model/verification.h"

#include <map>
#include <optional>
#include <vector>

namespace dp {

/// In order of precedence: where several apply, the first wins.
enum class Verdict : std::uint8_t { Sequential, Unknown, NeedsRenaming, Reduction, Parallel };

constexpr std::string_view nameOf(Verdict verdict) {
  return std::array{"sequential", "unknown", "needs-renaming", "reduction", "parallel"}.at(
      static_cast<std::size_t>(verdict));
}

constexpr bool runsInParallel(Verdict verdict) { return verdict >= Verdict::Reduction; }

struct Dependence {
  DependenceKind kind{};
  std::string variable;
  Location source;
  Location sink;
  double frequency = 0; ///< The share of iterations in which the sink depended on an earlier one.
  std::uint32_t minDistance = 0;
  std::uint32_t maxDistance = 0;
  DependenceBehaviour behaviour;
  Holder sourceHolder;
  Holder sinkHolder;
};

/// A variable that needs `firstprivate` and `lastprivate` has an entry for each.
struct PrivateVariable {
  std::string variable;
  Clause clause{};
  bool large = false; ///< A copy may not fit a thread's stack.
};

enum class ReductionForm : std::uint8_t {
  Clause,   ///< A scalar or array that a `reduction` clause can name.
  Declared, ///< A struct or complex number that is summed whole, by a `declare reduction`.
  Local,    ///< One location without a name of its own, such as a field: reduce into a local.
  Atomic,   ///< Out of a clause's reach: each update must be atomic, or critical for min and max.
};

struct Reduction {
  std::string variable;
  Operator op{};
  ReductionForm form{};
  std::vector<Location> updates;
  /// For a declared one, what follows its name in each part: `.x`, `.v[0]`; or just "" for a
  /// complex number. `{0}` is its zero.
  std::vector<std::string> parts;
};

/// A variable that moves by the same step in every iteration.
struct Induction {
  std::string variable;
  std::string step; ///< In the variable's own units; empty if it is not a constant.
  bool controlsLoop = false;
  bool readAfterLoop = false;
};

/// What one run, judged by itself, says of a loop.
struct VerdictOfRun {
  std::size_t run = 0; ///< Its index in Findings::runs.
  Verdict verdict{};
};

/// Whether a verdict holds across the inputs.
enum class Stability : std::uint8_t {
  OneRun, ///< Fewer than two runs repeated the loop, so there is nothing to compare.
  Stable, ///< Each of several runs would give this verdict by itself.
  Varies, ///< Some run by itself would give another.
};

constexpr std::string_view nameOf(Stability stability) {
  return std::array{"one-run", "stable", "varies"}.at(static_cast<std::size_t>(stability));
}

struct LoopFinding {
  Location where; ///< Of the keyword.
  std::uint32_t lastLine = 0;
  std::string function;
  Verdict verdict{};
  bool proved = false;
  LoopProof proof; ///< Says why, if it is not.
  /// OpenMP accepts the loop as it is spelled; any other must first become a counted `for`.
  bool canonical = false;
  /// Set if its counter starts as in `int i{0}`, which GCC refuses: `int i = 0`.
  std::string respeltStart;
  std::uint64_t invocations = 0;
  std::uint64_t iterations = 0;
  std::uint64_t longestInvocation = 0; ///< In iterations.
  std::uint64_t instructions = 0;      ///< Callees included.
  double coverage = 0;
  std::vector<Induction> inductions;
  std::vector<PrivateVariable> privates;
  std::vector<Reduction> reductions;
  std::vector<Dependence> dependences; ///< RAW first, then by falling frequency.
  std::vector<Obstacle> obstacles;
  std::vector<std::uint32_t> linesNeverRun;
  Speculation speculation;
  std::vector<VerdictOfRun> verdictsOfRuns; ///< Of those in which an invocation had two iterations.
  Stability stability{};
  Effort effort{};
  double selfParallelism =
      1; ///< Its work over its critical path, with each iteration run serially.
};

struct RunSummary {
  std::vector<std::string> command;
  bool complete = false;
  std::string label; ///< The user's name for it; may be empty.
  std::string focus; ///< The loops and functions that were profiled; empty if all were.
};

struct Findings {
  std::vector<RunSummary> runs;
  AccessCounts accesses;
  std::vector<LoopFinding> loops;     ///< Best opportunity first.
  std::vector<ThreadSharing> sharing; ///< By variable.
  std::uint64_t instructions = 0;     ///< Of all runs.
  std::vector<Region> regions;        ///< Heaviest first.
  Ranking ranking;
  std::vector<NearMiss> nearMisses; ///< By falling coverage.
  std::vector<Nesting> nest;
  std::optional<Verification> verification;
  /// The bytes of each file that a location names, unless it has changed or gone since the build.
  std::map<std::string, std::optional<std::string>> sources;
};

} // namespace dp
