// The graph of a region's statements. An edge runs from one that must come first to one that waits.
#pragma once

#include "model/region_profile.h"

#include <boost/graph/adjacency_list.hpp>

namespace dp {

/// A statement with fewer instructions in each run has no real work: a task would cost more.
inline constexpr double kRealWork = 200;

using CuGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS,
                                      boost::no_property, StatementEdge>;

/// A region's profile, read statement by statement.
class Statements {
public:
  explicit Statements(const RegionProfile& region) : region(region) {}

  [[nodiscard]] std::uint32_t size() const { return region.statements.size(); }
  [[nodiscard]] const StatementFacts& facts(std::size_t at) const { return region.statements[at]; }
  [[nodiscard]] const StatementCounts& counts(std::size_t at) const {
    return region.counts.statements[at];
  }
  /// Of the region's outermost runs.
  [[nodiscard]] const LevelCounts& whole() const { return region.counts.byLevel.front(); }
  [[nodiscard]] double share(std::size_t at) const;
  [[nodiscard]] bool isHeavy(std::size_t at) const;
  /// Why the statement must stay in its place; empty if it need not.
  [[nodiscard]] std::string barrier(std::size_t at) const;
  /// Adds the statement's lines to a sorted list.
  void addLines(std::size_t at, std::vector<std::uint32_t>& lines) const;

  /// The order that holds within one run of the region: rule 1, barriers, exits, and the WAR and
  /// WAW dependences that are not worth renaming.
  [[nodiscard]] CuGraph graph() const;

  const RegionProfile& region;

private:
  [[nodiscard]] bool orders(const StatementEdge& edge) const;
};

/// The vertices of each strongly connected component. Components come in an order that the edges
/// allow, and otherwise in that of their first vertices.
std::vector<std::vector<std::uint32_t>> componentsOf(const CuGraph& graph);

} // namespace dp
