// What keeps a loop from running in parallel: its dependences, grouped by variable, and its
// obstacles, each with the words that describe it.
#pragma once

#include "model/findings.h"

#include <span>

namespace dp {

/// A kind of dependence or obstacle. In `label` and `sentence`, `{}` stands for the subject.
struct Cause {
  std::string_view name;
  Verdict verdict; ///< The best that a loop with this cause can get.
  std::string_view label;
  std::string_view sentence;
  std::string_view remedy;
};

std::span<const Cause> allCauses();

struct Blocker {
  const Cause* cause = nullptr; ///< For a variable, that of its first and worst dependence.
  std::string subject;
  std::string label; ///< Short enough for a table's cell.
  std::string sentence;
  std::vector<std::size_t> dependences; ///< Indices into the loop's; none for an obstacle.
  std::vector<Location> places;         ///< Of an obstacle.
};

/// Those that decide the verdict come first.
std::vector<Blocker> blockersOf(const LoopFinding& loop);

/// What the two ends of a dependence do to its variable: "written", "read" or "overwritten".
std::string_view sourceAction(DependenceKind kind);
std::string_view sinkAction(DependenceKind kind);

/// The two halves of a sentence about a dependence, to stand at its source and at its sink.
std::string sourceNote(const Dependence& dependence);
std::string sinkNote(const Dependence& dependence);

/// "in 12% of iterations, at distance 1 to 4".
std::string howOften(const Dependence& dependence);

} // namespace dp
