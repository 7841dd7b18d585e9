#include "reports/folded_graph.h"
#include "tests/reports/samples.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace dp {
namespace {

TEST(FoldedGraph, ASmallGraphKeepsItsUnitsAndLosesImpliedEdges) {
  const FoldedGraph graph = foldGraph(samples::ladder(4));
  EXPECT_EQ(graph.nodes.size(), 8);
  EXPECT_EQ(graph.rows.size(), 4);
  EXPECT_EQ(graph.edges.size(), 6);
  for (const FoldedEdge& edge : graph.edges) EXPECT_EQ(edge.lower, edge.upper + 2);
}

TEST(FoldedGraph, ALargeGraphKeepsItsHeaviestUnitsAndFoldsTheStagesBetween) {
  const Region region = samples::ladder(250);
  const FoldedGraph graph = foldGraph(region);
  ASSERT_EQ(graph.nodes.size(), 15);
  EXPECT_EQ(graph.rows[1].firstStage, 2);
  EXPECT_EQ(graph.rows[1].lastStage, 50);
  std::vector<int> drawn(region.units.size());
  for (const FoldedNode& node : graph.nodes) {
    for (const std::size_t unit : node.units) {
      ++drawn[unit];
      EXPECT_EQ(region.units[unit].heavy, node.units.size() == 1);
    }
  }
  EXPECT_THAT(drawn, testing::Each(1));
}

TEST(FoldedGraph, TheLoopsControlHasARowAndCarriedEdgesLeadUp) {
  const FoldedGraph graph = foldGraph(samples::typical().regions[1]);
  EXPECT_EQ(graph.rows.front().firstStage, 0);
  ASSERT_EQ(graph.edges.size(), 2);
  EXPECT_TRUE(graph.edges[1].upwards && graph.edges[1].carried);
}

} // namespace
} // namespace dp
