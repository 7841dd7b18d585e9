// The ranking and the near misses in words: what to do, what it gains and how sure that is.
#pragma once

#include "model/findings.h"

namespace dp {

struct Advice {
  Location where;
  std::string function;
  std::string title; ///< What to do, as an order.
  std::string gain;
  std::string reason; ///< Why it can be done, or what stands in the way.
  std::vector<std::string> steps;
  std::string pragma;        ///< To add after the steps; may be empty.
  std::string_view evidence; ///< "proved", "observed" or "modelled".
  std::vector<std::string> caveats;
};

constexpr bool concernsLoop(const Opportunity& opportunity) {
  return opportunity.kind == OpportunityKind::Loop ||
         opportunity.kind == OpportunityKind::Speculation;
}

/// The whole program's, with just this opportunity taken.
double programSpeedUp(const Opportunity& opportunity);

std::string gainOf(const Findings& findings, const Opportunity& opportunity);

Advice adviceFor(const Findings& findings, const Opportunity& opportunity);

/// The opportunity in running `loop` as a plain parallel loop, if the ranking has one.
const Opportunity* opportunityIn(const Findings& findings, const LoopFinding& loop);

const NearMiss* nearMissOf(const Findings& findings, const LoopFinding& loop);

const Region* bodyOf(const Findings& findings, const LoopFinding& loop);

/// "the `EState` (40 variables)".
std::string groupLabel(const BlockerGroup& group);

/// One remedy, for all the groups of a near miss that need it.
struct RemedyWords {
  std::string label;
  std::string_view advice;
  std::vector<std::string> variables;
};

std::vector<RemedyWords> remediesFor(const NearMiss& miss);

} // namespace dp
