// The example of Figure 2 in "Discovery of Potential Parallelism in Sequential Programs" (Li,
// Jannesari and Wolf), from the dependences of its Table I to the units of its Figure 4.
#include "parallel-analysis/unit_rules.h"

#include <gtest/gtest.h>

namespace dp {
namespace {

using Members = std::vector<std::uint32_t>;

enum Line : std::uint8_t { kInitX, kA, kB, kX };

RegionProfile tableOne() {
  const auto edge = [](Line from, Line to, DependenceKind kind, const char* variable) {
    return StatementEdge{from, to, kind, false, true, variable};
  };
  constexpr auto kRaw = DependenceKind::Raw;
  constexpr auto kWar = DependenceKind::War;
  return {
      .statements = {{2, 3, UnitKind::Init},
                     {4, 4, UnitKind::Call},
                     {5, 5, UnitKind::Call},
                     {6, 6}},
      .counts = {.byLevel = {{1, 40}}, .statements = {4, {.instructions = 10, .byLevel = {{}}}}},
      .edges = {edge(kInitX, kA, kRaw, "x"), edge(kInitX, kB, kRaw, "x"), edge(kA, kX, kRaw, "a"),
                edge(kB, kX, kRaw, "b"), edge(kA, kX, kWar, "x"), edge(kB, kX, kWar, "x")}};
}

std::vector<MergedUnit> unitsOf(const RegionProfile& region) {
  const Statements statements(region);
  return formUnits(statements, statements.graph());
}

TEST(Units, AWriteJoinsTheReadsItIsComputedFrom) {
  const std::vector<MergedUnit> units = unitsOf(tableOne());
  ASSERT_EQ(units.size(), 2);
  EXPECT_EQ(units[0].statements, Members{kInitX});
  EXPECT_EQ(units[0].kind, UnitKind::Init);
  EXPECT_EQ(units[1].statements, (Members{kA, kB, kX}));
  EXPECT_EQ(units[1].kind, UnitKind::Compute);
}

TEST(Units, TemporariesAreAbsorbedWithoutAnAntiDependence) {
  RegionProfile region = tableOne();
  std::erase_if(region.edges,
                [](const StatementEdge& edge) { return edge.kind == DependenceKind::War; });
  EXPECT_EQ(unitsOf(region).back().statements, (Members{kA, kB, kX}));
}

TEST(Units, RealWorkIsNeverMerged) {
  RegionProfile region = tableOne();
  region.counts.statements[kA].instructions = 1000;
  const std::vector<MergedUnit> units = unitsOf(region);
  ASSERT_EQ(units.size(), 3);
  EXPECT_EQ(units[1].statements, Members{kA});
  EXPECT_EQ(units[2].statements, (Members{kB, kX}));
}

TEST(Units, NoMergeTakesInRealWorkBetweenItsEnds) {
  RegionProfile region = tableOne();
  region.counts.statements[kB].instructions = 1000;
  region.edges.insert({kA, kB, DependenceKind::Raw, false, true, "a"});
  EXPECT_EQ(unitsOf(region).back().statements, Members{kX});
}

} // namespace
} // namespace dp
