// What the CU graph of a control region says: tasks, their stages, and pipelines.
#pragma once

#include "model/terms.h"

#include <optional>
#include <vector>

namespace dp {

enum class UnitKind : std::uint8_t {
  Compute, ///< Statements that read some state, compute and write it back.
  Init,    ///< First writes, which need nothing from the region.
  Call,
  Loop,
  Branch,
  Control, ///< A loop's own condition and step. They are no task.
};

constexpr std::string_view nameOf(UnitKind kind) {
  return std::array{"compute", "init", "call", "loop", "branch", "control"}.at(
      static_cast<std::size_t>(kind));
}

/// A computational unit (CU). All lines are those of the region's own function.
struct Unit {
  UnitKind kind{};
  std::vector<std::uint32_t> lines; ///< Sorted. Two calls on one line are units with the same line.
  std::string callee;               ///< The first function that it calls by name, if any.
  double share = 0;                 ///< Of the region's instructions.
  bool heavy = false;               ///< It has real work, and so is worth a task.
  bool critical = false;            ///< It lies on the longest path through the graph.
  /// Why it must stay in its place, such as a call of unknown code; empty if it need not.
  std::string barrier;
};

/// `to` waits for `from`. Both index Region::units.
struct UnitEdge {
  std::size_t from = 0;
  std::size_t to = 0;
  /// RAW, or a WAR or WAW that is not worth renaming. One that a barrier causes is a RAW.
  DependenceKind kind{};
  bool carried = false;               ///< `to` waits for `from` of an earlier iteration.
  std::vector<std::string> variables; ///< Empty for a barrier, an exit or a value without a name.
};

/// A WAR or WAW between two units that the stages do not keep in order.
struct Renaming {
  std::string variable;
  DependenceKind kind{};
  std::size_t from = 0;
  std::size_t to = 0; ///< This unit must write to a copy.
};

/// A region whose tasks run the region again. Both figures count instructions, over all outermost
/// runs of it.
struct Recursion {
  double work = 0;
  double span = 0;         ///< An upper bound on the longest chain, with every fork taken.
  std::uint32_t depth = 0; ///< The deepest nesting seen, or a lower bound.
  /// Calls this many levels down, or more, should run as plain calls.
  std::uint32_t cutOffDepth = 0;
};

struct PipelineStage {
  std::vector<std::uint32_t> lines;
  double share = 0;        ///< Of the loop's instructions.
  bool replicable = false; ///< It carries nothing, so several iterations can be in it at once.
};

/// A sequential loop's body, cut where no dependence cycle crosses.
struct Pipeline {
  std::vector<PipelineStage> stages;
  std::vector<std::string> buffers; ///< The variables that need a copy for each item in flight.
  double speedUp = 1;               ///< Of the loop, as its slowest stage allows.
};

/// Statements that always run together: a function's body, a loop's, or one side of a branch.
struct Region {
  Location where; ///< Of the loop's keyword if it is a loop's body; else of its first line.
  std::uint32_t lastLine = 0;
  std::string function;
  bool isLoopBody = false;
  std::uint64_t activations = 0;  ///< How often it ran.
  std::uint64_t instructions = 0; ///< Callees included, and recursion counted once.
  double coverage = 0;

  std::vector<Unit> units; ///< Each after those that it waits for, and else in the source's order.
  std::vector<UnitEdge> edges;
  /// The Foata normal form, as indexes of `units`. A barrier goes after each stage.
  std::vector<std::vector<std::size_t>> stages;
  std::vector<std::string> privates; ///< Scalars of which each task needs its own.
  std::vector<Renaming> renamings;
  double selfParallelism = 1; ///< Its work over its critical path, with each unit run serially.
  double speedUp = 1;         ///< Of the region, with its stages run as tasks.
  /// No stage has two units with real work, or they gain less than starting them costs.
  bool trivial = true;
  std::optional<Recursion> recursion;
  std::optional<Pipeline> pipeline;

  /// Whether it is one of the contract's `task_groups`.
  [[nodiscard]] bool isTaskGroup() const {
    for (const std::vector<std::size_t>& stage : stages)
      if (stage.size() > 1) return true;
    return false;
  }
};

} // namespace dp
