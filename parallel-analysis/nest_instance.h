#pragma once

#include "parallel-analysis/program.h"

namespace dp {

/// One invocation of a loop in a proved nest, in numbers.
struct NestInstance {
  const LinkedModule* module = nullptr;
  const NestFacts* facts = nullptr;
  Index root = 0; ///< Among the nest's loops.
  /// The counters of the loops around the root are part of their constants.
  std::vector<Form> forms;

  [[nodiscard]] const NestLoop& loop(Index index) const { return facts->loops[index]; }
  [[nodiscard]] LoopId idOf(Index index) const { return module->firstLoop + loop(index).source; }
  [[nodiscard]] bool testsFirst(Index index) const {
    return module->facts.loops[loop(index).source].testsFirst;
  }

  /// The loops from the root in to this one; none if it lies outside the root.
  [[nodiscard]] std::vector<Index> pathTo(Index index) const {
    std::vector<Index> path;
    for (; index != kOutsideNest; index = loop(index).position.loop) {
      path.insert(path.begin(), index);
      if (index == root) return path;
    }
    return {};
  }
};

} // namespace dp
