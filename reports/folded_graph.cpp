#include "reports/folded_graph.h"

#include <algorithm>
#include <bitset>
#include <map>
#include <numeric>

namespace dp {
namespace {

constexpr std::size_t kMostUnfolded = 8;
constexpr std::size_t kKeptWhenFolded = 10;
constexpr double kLeastKeptShare = 0.005;
constexpr std::size_t kMostCarried = 8;
/// A kept unit may have a fold beside it, and there may be one above and below.
constexpr std::size_t kMostNodes = std::max(kMostUnfolded, (3 * kKeptWhenFolded) + 2);

std::vector<bool> unitsToKeep(const Region& region) {
  std::vector<bool> kept(region.units.size(), region.units.size() <= kMostUnfolded);
  std::vector<std::size_t> order(region.units.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t unit) { return region.units[unit].share; });
  order.resize(std::min(order.size(), kKeptWhenFolded));
  for (const std::size_t unit : order)
    if (region.units[unit].share >= kLeastKeptShare) kept[unit] = true;
  return kept;
}

std::vector<std::size_t> unitsInNoStage(const Region& region) {
  std::vector<bool> staged(region.units.size());
  for (const auto& stage : region.stages)
    for (const std::size_t unit : stage) staged[unit] = true;
  std::vector<std::size_t> units;
  for (std::size_t unit = 0; unit < staged.size(); ++unit)
    if (!staged[unit]) units.push_back(unit);
  return units;
}

void addFoldedNodes(const Region& region, FoldedGraph& graph) {
  if (std::vector<std::size_t> control = unitsInNoStage(region); !control.empty()) {
    graph.rows.emplace_back();
    graph.nodes.push_back({std::move(control), 0});
  }
  const std::vector<bool> kept = unitsToKeep(region);
  bool foldIsOpen = false;
  for (std::size_t number = 1; number <= region.stages.size(); ++number) {
    const std::vector<std::size_t>& stage = region.stages[number - 1];
    std::vector<std::size_t> rest;
    std::ranges::copy_if(stage, std::back_inserter(rest), [&](auto unit) { return !kept[unit]; });
    const bool allFold = rest.size() == stage.size();
    if (allFold && foldIsOpen) {
      graph.rows.back().lastStage = number;
      std::ranges::copy(rest, std::back_inserter(graph.nodes.back().units));
      continue;
    }
    foldIsOpen = allFold;
    for (const std::size_t unit : stage)
      if (kept[unit]) graph.nodes.push_back({{unit}, graph.rows.size()});
    if (!rest.empty()) graph.nodes.push_back({std::move(rest), graph.rows.size()});
    graph.rows.push_back({number, number});
  }
}

/// Sorted by their ends.
std::vector<FoldedEdge> joinEdges(const Region& region, const FoldedGraph& graph) {
  std::vector<std::size_t> nodeOf(region.units.size());
  for (std::size_t node = 0; node < graph.nodes.size(); ++node)
    for (const std::size_t unit : graph.nodes[node].units) nodeOf[unit] = node;
  std::map<std::tuple<std::size_t, std::size_t, bool, bool>, std::vector<std::size_t>> joined;
  for (std::size_t index = 0; index < region.edges.size(); ++index) {
    const UnitEdge& edge = region.edges[index];
    const std::size_t from = nodeOf[edge.from];
    const std::size_t to = nodeOf[edge.to];
    if (from != to)
      joined[{std::min(from, to), std::max(from, to), from > to, edge.carried}].push_back(index);
  }
  std::vector<FoldedEdge> edges;
  for (auto& [key, members] : joined) {
    const auto [upper, lower, upwards, carried] = key;
    edges.push_back({upper, lower, upwards, carried, std::move(members)});
  }
  return edges;
}

} // namespace

FoldedGraph foldGraph(const Region& region) {
  FoldedGraph graph;
  addFoldedNodes(region, graph);
  std::vector<FoldedEdge> edges = joinEdges(region, graph);

  // From the bottom up and the nearest target first, so that any other path is known in time.
  std::ranges::stable_sort(edges, std::greater(), &FoldedEdge::upper);
  std::vector<std::bitset<kMostNodes>> reaches(graph.nodes.size());
  std::vector<FoldedEdge> carried;
  for (FoldedEdge& edge : edges) {
    if (edge.carried || edge.upwards) {
      if (edge.upwards || graph.nodes[edge.upper].row == graph.nodes[edge.lower].row)
        carried.push_back(std::move(edge));
    } else if (!reaches[edge.upper][edge.lower]) {
      reaches[edge.upper].set(edge.lower) |= reaches[edge.lower];
      graph.edges.push_back(std::move(edge));
    }
  }
  std::ranges::stable_sort(carried, std::greater(), [&](const FoldedEdge& edge) {
    const UnitEdge& first = region.edges[edge.edges.front()];
    return region.units[first.from].share + region.units[first.to].share;
  });
  carried.resize(std::min(carried.size(), kMostCarried));
  std::ranges::move(carried, std::back_inserter(graph.edges));
  return graph;
}

} // namespace dp
