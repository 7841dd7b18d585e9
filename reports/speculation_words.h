// What the execution models say of a sequential loop, in words.
#pragma once

#include "model/findings.h"

namespace dp {

/// Whether the loop has a strategy other than an ordinary parallel loop's.
bool needsScheme(const LoopFinding& loop);

/// What the strategy gains, what it does about each dependence, and what limits it. For a modelled
/// loop without one, that nothing pays. Empty for a loop that is parallel, or was not modelled.
std::vector<std::string> describeStrategy(const LoopFinding& loop);

/// How far to trust the prediction.
std::string modelCaveat(const Speculation& speculation);

std::size_t confirmedEdges(const GraphComparison& graphs);

/// Whether a better compiler would help, or only speculation.
std::string describeGraphs(const Speculation& speculation, const GraphComparison& graphs);

} // namespace dp
