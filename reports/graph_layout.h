// Graphviz places the page's graphs. It runs as a program of its own, and only for a page that has
// a graph, so that no other command loads it.
#pragma once

#include "reports/folded_graph.h"
#include "reports/json_values.h"

#include <span>

namespace dp {

/// Each graph with its size, its nodes' centres and its edges' Bézier points, as page/graph.js
/// draws them. A graph is null if `dot` failed on it: the rest of the report is still of use.
std::vector<Json> layOut(std::span<const FoldedGraph> graphs);

} // namespace dp
