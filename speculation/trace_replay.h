// Replays a trace, or windows of a long one, for what the execution models need.
#pragma once

#include "model/findings.h"
#include "speculation/loop_trace.h"
#include "speculation/workload.h"

#include <set>

namespace dp {

struct Replay {
  /// Its dependences are the loop's reported ones, in their order.
  LoopSample sample;
  std::vector<Location> nodes; ///< Sorted.
  /// When each node reads, and then when it writes.
  std::vector<Endpoint> endpoints;
  /// The endpoints between which a register passed a value, which any compiler would know.
  std::set<std::pair<std::uint32_t, std::uint32_t>> registerFlows;

  /// None for a node that never ran.
  [[nodiscard]] std::optional<std::uint32_t> endpointOf(const Location& node, bool writes) const;
};

Replay replayTrace(const LoopTrace& trace, const LoopFinding& loop);

} // namespace dp
