// The OpenMP pragma that keeps a `parallel` or `reduction` verdict's promise.
#pragma once

#include "model/findings.h"

namespace dp {

struct Suggestion {
  std::string pragma;
  std::vector<std::string> rewrites; ///< The pragma is right only once all of these are made.
};

/// A constant step, as a `linear` clause must spell it.
std::string linearStep(const Induction& induction);

/// The pragma that declares a reduction of that form, under that name.
std::string declarationOfSum(const Reduction& reduction, std::string_view name);

/// `s->stats.hits` gives `s_stats_hits`.
std::string identifierFor(std::string_view expression);

/// Nothing for a loop that cannot run in parallel.
std::optional<Suggestion> suggest(const LoopFinding& loop);

} // namespace dp
