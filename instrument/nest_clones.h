#pragma once

#include "instrument/nest_finder.h"

namespace dp {

/// Puts a clone beside the nest, and guards that choose between the two. The clone has one event
/// before it and one after it; its blocks are added to those that the planner leaves alone.
/// Later nests must come first, since they may use what this one computes.
void cloneNest(ProvedNest nest, FunctionAnalysis& analysis, ModuleFacts& facts,
               std::vector<PlannedEvent>& plan);

} // namespace dp
