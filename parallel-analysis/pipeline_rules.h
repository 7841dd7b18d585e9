#pragma once

#include "model/findings.h"
#include "parallel-analysis/cu_graph.h"

namespace dp {

/// Whether the edge takes a value from one iteration of the loop to a later one. The text of the
/// program may suggest so for a scalar of which the run shows otherwise.
bool carriesFlow(const StatementEdge& edge, const LoopFinding& loop);

/// `graph` holds the order within one iteration of the loop's body.
std::optional<Pipeline> pipelineOf(const Statements& body, CuGraph graph, const LoopFinding& loop,
                                   double forkJoin);

} // namespace dp
