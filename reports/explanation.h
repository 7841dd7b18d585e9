// A loop's finding in words. Every format shows these sentences and composes none of its own.
#pragma once

#include "reports/blockers.h"
#include "reports/suggestion.h"

namespace dp {

inline constexpr std::string_view kOnlyTheseInputs =
    "This holds for the profiled inputs; others may bring a dependence that these did not.";

struct Explanation {
  std::string_view evidence; ///< "proved", "observed" or "unknown".
  std::string_view headline; ///< Completes "This loop ...".
  std::string reason;
  std::string gain;                 ///< Empty unless the ranking has it as a parallel loop.
  std::vector<std::string> caveats; ///< How far the verdict can be trusted.
  std::string whyUnproved;          ///< Empty if that is not known.
  std::vector<std::string> speculation;
  std::vector<std::string> remedies; ///< For a near miss.
  std::vector<Blocker> blockers;
  std::optional<Suggestion> suggestion;
};

Explanation explain(const Findings& findings, const LoopFinding& loop);

/// What the reader must know about the runs as a whole; empty if all were complete, and unfocused.
std::string runWarning(const Findings& findings);

/// What to try when the findings hold no loop; empty if they hold one.
std::string_view emptyAdvice(const Findings& findings);

} // namespace dp
