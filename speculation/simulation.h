// What a stored trace says of its loop on one machine.
#pragma once

#include "model/ddg.h"
#include "model/findings.h"
#include "speculation/loop_trace.h"
#include "speculation/machine.h"

namespace dp {

/// A DDG, and what HELIX gains if it synchronises every edge.
struct GraphResult {
  Ddg edges;
  std::size_t segments = 0;
  std::vector<double> speedUps; ///< For the cores of each of the loop's predictions.
};

struct Simulation {
  LoopFinding loop; ///< Of the traced run alone, with the predictions from its trace.
  std::uint64_t accesses = 0;
  std::uint64_t rawBytes = 0;
  std::uint64_t traceBytes = 0;
  double tracedShare = 1;            ///< Of the loop's instructions.
  std::optional<GraphResult> oracle; ///< None without a trace.
  std::optional<GraphResult> compileTime;

  /// How many compile-time edges the oracle has too.
  [[nodiscard]] std::size_t confirmedEdges() const;
  /// Their share, which is 1 if there are none.
  [[nodiscard]] double accuracy() const;
};

/// What reports need of a trace, small enough to read every time.
struct KeptComparison {
  Location where;
  std::uint64_t module = 0;
  bool hasBitcode = false;
  GraphComparison graphs;

  auto fields() { return std::tie(where, module, hasBitcode, graphs); }
};

Simulation simulateTrace(const LoopTrace& trace, const std::optional<Ddg>& compileTime,
                         const Machine& machine);

} // namespace dp
