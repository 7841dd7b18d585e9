// A region's CU graph, cut down to what a picture can show.
#pragma once

#include "model/task_findings.h"

namespace dp {

struct FoldedNode {
  std::vector<std::size_t> units;
  std::size_t row = 0;
};

/// Between two nodes, of which `upper` is in the same row as `lower` or above it.
struct FoldedEdge {
  std::size_t upper = 0;
  std::size_t lower = 0;
  bool upwards = false; ///< `upper` is the one that waits.
  bool carried = false;
  std::vector<std::size_t> edges; ///< Those of the region that it stands for.
};

/// The stages that a row holds, from 1. Units that belong to no stage have stage 0.
struct FoldedRow {
  std::size_t firstStage = 0;
  std::size_t lastStage = 0;
};

struct FoldedGraph {
  std::vector<FoldedRow> rows;
  std::vector<FoldedNode> nodes; ///< Row by row.
  std::vector<FoldedEdge> edges;
};

/// In a large graph only the heaviest units keep a node of their own. The others of a stage share
/// one, and so do successive stages that have no such unit. An edge that a path implies is left
/// out, and so are those of the carried edges that lead down or join the least work.
FoldedGraph foldGraph(const Region& region);

} // namespace dp
