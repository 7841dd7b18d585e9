#pragma once

#include "parallel-analysis/cu_graph.h"

namespace dp {

struct MergedUnit {
  std::vector<std::uint32_t> statements;
  UnitKind kind{};
};

/// Merges a region's light statements into computational units. No edge of `graph` runs from a
/// unit to an earlier one.
std::vector<MergedUnit> formUnits(const Statements& statements, const CuGraph& graph);

} // namespace dp
