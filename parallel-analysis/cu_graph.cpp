#include "parallel-analysis/cu_graph.h"

#include <boost/graph/strong_components.hpp>

#include <algorithm>
#include <numeric>

namespace dp {

double Statements::share(std::size_t at) const {
  return static_cast<double>(counts(at).instructions) /
         std::max(1.0, static_cast<double>(whole().instructions));
}

bool Statements::isHeavy(std::size_t at) const {
  return static_cast<double>(counts(at).instructions) >=
         kRealWork * static_cast<double>(whole().activations);
}

std::string Statements::barrier(std::size_t at) const {
  if (counts(at).byLevel.empty()) return "it never ran";
  if (facts(at).usesErrno) return "it uses errno";
  return counts(at).barriers.empty() ? "" : *counts(at).barriers.begin();
}

void Statements::addLines(std::size_t at, std::vector<std::uint32_t>& lines) const {
  for (std::uint32_t line = facts(at).firstLine; line <= facts(at).lastLine; ++line)
    if (const auto place = std::ranges::lower_bound(lines, line);
        place == lines.end() || *place != line)
      lines.insert(place, line);
}

bool Statements::orders(const StatementEdge& edge) const {
  if (edge.carried) return false;
  if (edge.kind == DependenceKind::Raw) return true;
  // No renaming lets a block be freed before its last use.
  return !edge.scalar && (!isHeavy(edge.from) || !isHeavy(edge.to) || counts(edge.to).frees);
}

CuGraph Statements::graph() const {
  CuGraph graph(size());
  for (const StatementEdge& edge : region.edges)
    if (orders(edge)) boost::add_edge(edge.from, edge.to, edge, graph);
  // Waiting for the last barrier is waiting for all before it.
  const auto wait = [&](std::uint32_t from, std::uint32_t to) {
    boost::add_edge(from, to, {from, to}, graph);
  };
  std::uint32_t sinceBarrier = 0;
  std::optional<std::uint32_t> gate;
  for (std::uint32_t at = 0; at < size(); ++at) {
    const bool isBarrier = !barrier(at).empty();
    if (gate) wait(*gate, at);
    if (isBarrier)
      for (std::uint32_t from = std::exchange(sinceBarrier, at + 1); from < at; ++from)
        wait(from, at);
    if (isBarrier || facts(at).exits) gate = at;
  }
  return graph;
}

std::vector<std::vector<std::uint32_t>> componentsOf(const CuGraph& graph) {
  std::vector<std::size_t> componentOf(boost::num_vertices(graph));
  std::vector<std::vector<std::uint32_t>> members(
      boost::strong_components(graph, componentOf.data()));
  for (std::uint32_t vertex = 0; vertex < componentOf.size(); ++vertex)
    members[componentOf[vertex]].push_back(vertex);

  std::vector<std::vector<std::uint32_t>> ordered;
  const auto place = [&](const auto& self, std::size_t vertex) -> void {
    std::vector<std::uint32_t> component = std::exchange(members[componentOf[vertex]], {});
    std::set<std::size_t> before;
    for (const std::uint32_t member : component)
      for (const auto edge : boost::make_iterator_range(boost::in_edges(member, graph)))
        before.insert(boost::source(edge, graph));
    for (const std::size_t earlier : before) self(self, earlier);
    if (!component.empty()) ordered.push_back(std::move(component));
  };
  for (std::size_t vertex = 0; vertex < componentOf.size(); ++vertex) place(place, vertex);
  return ordered;
}

} // namespace dp
