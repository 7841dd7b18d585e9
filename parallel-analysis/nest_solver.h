// Works out what profiling one invocation of an affine nest would show, without going through it.
#pragma once

#include "parallel-analysis/event_table.h"
#include "parallel-analysis/nest_instance.h"
#include "parallel-analysis/observations.h"

#include <optional>

namespace dp {

/// What the code around a nest can tell of it: which cells it reads before it writes them, where it
/// first writes each, and what it leaves in them. A few mock iterations hold these accesses, so
/// that a later read can tell what a loop's final iteration wrote.
struct Act {
  enum class Kind : std::uint8_t {
    Iterate, ///< Each of these two takes one instruction's time.
    End,
    Access,
    Register,
    Wait, ///< For the rest of the nest's time.
  };

  Kind kind{};
  LoopId loop = 0;
  Stamp site = 0; ///< With its span.
  Range range;
  RegisterOp* op = nullptr;
};

/// What each such invocation adds to the profile.
struct NestSolution {
  std::vector<std::uint64_t> runs; ///< By node.
  std::vector<LoopCounts> loops;   ///< By the nest's loops, and without their instructions.
  std::map<DependenceId, std::uint64_t> hits;
  std::set<SiteId> impureUpdates; ///< These are no reductions in the loops around the root.
  std::vector<Act> acts;
  std::uint64_t ticks = 0; ///< The time that the acts take after their wait.
  /// It stands as long as these addresses belong to these objects.
  std::map<std::uint64_t, ObjectId> owners;
};

struct SolverContext {
  Program& program;
  EventTable& events;
  /// Takes what is the same however often the invocation comes.
  DataObservations& seen;
  std::deque<RegisterOp>& registerOps; ///< Batches point to them, so they outlive the solution.
  std::function<ObjectId(std::uint64_t address)> ownerOf;
  Stamp now = 0;
  std::uint64_t budget = 0; ///< In isl's operations.
};

/// Nothing if that would pass the budget, or if the nest's accesses overlap in part.
std::optional<NestSolution> solveNest(const NestInstance& nest, const SolverContext& context);

} // namespace dp
