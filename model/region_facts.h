// A function's control regions, cut into the statements between which dependences are followed.
#pragma once

#include "model/task_findings.h"

#include <tuple>

namespace dp {

/// The graph of a region is quadratic in its statements. Any more join the last.
inline constexpr std::size_t kMaxStatements = 200;

/// A statement of a region, with any branches and loops in it. Two calls are never in one, unless
/// a branch or loop holds them.
struct StatementFacts {
  std::uint32_t firstLine = 0;
  std::uint32_t lastLine = 0;
  UnitKind kind{}; ///< Init if it writes only constants.
  std::string callee;
  bool exits = false; ///< It may end the loop whose body the region is.
  bool usesErrno = false;

  auto fields() { return std::tie(firstLine, lastLine, kind, callee, exits, usesErrno); }
  auto operator<=>(const StatementFacts&) const = default;
};

/// A dependence between two statements of a region, by their positions.
struct StatementEdge {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  DependenceKind kind{};
  bool carried = false;
  bool scalar = false;  ///< It runs through a local scalar that no pointer reaches.
  std::string variable; ///< Empty for a value without a name.

  auto fields() { return std::tie(from, to, kind, carried, scalar, variable); }
  auto operator<=>(const StatementEdge&) const = default;
};

} // namespace dp
