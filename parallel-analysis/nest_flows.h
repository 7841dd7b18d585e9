// The exact dependences among the accesses to one array of a nest.
#pragma once

#include "parallel-analysis/nest_geometry.h"

namespace dp {

struct NestDependence {
  DependenceKind kind{};
  const NestAccess* source = nullptr;
  const NestAccess* sink = nullptr;
  /// How many loops, from the root inwards, have both ends in one invocation.
  std::size_t enclosing = 0;
  bool carried = false; ///< By the innermost of those; else both ends are in one of its iterations.
  isl::map pairs;       ///< From the source's iterations to the sink's. It is not empty.

  [[nodiscard]] Index loop() const { return sink->loops[enclosing - 1]; }
};

/// A RAW or WAW runs from the last write of a cell, and a WAR from every read since.
std::vector<NestDependence> dependencesIn(const NestArray& array);

} // namespace dp
