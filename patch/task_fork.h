// Statements that can run side by side where they stand. Nothing is ever moved past anything else.
#pragma once

#include "patch/change.h"

namespace dp::patch {

struct Branch {
  std::span<const Node> statements;
  double share = 0; ///< Of the region's instructions.
};

/// Neighbouring statements of one block, all of one stage.
struct Fork {
  std::vector<Branch> branches;
  std::set<std::string> privates;

  [[nodiscard]] std::span<const Node> statements() const {
    return {branches.front().statements.data(), std::to_address(branches.back().statements.end())};
  }
};

/// Throws a Refusal if the region has none.
std::vector<Fork> forksOf(const Source& source, const Region& region);

} // namespace dp::patch
