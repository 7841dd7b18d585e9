// To merge two statements is to tie them into a cycle, which takes in all that lies between them.
// So the units are the graph's strongly connected components, and no tie stays that would put real
// work, a barrier or a loop's control on a cycle.
#include "parallel-analysis/unit_rules.h"

#include <boost/graph/strong_components.hpp>

#include <algorithm>
#include <ranges>

namespace dp {
namespace {

class UnitFormer {
public:
  UnitFormer(const Statements& statements, const CuGraph& graph)
      : statements_(statements), graph_(graph), tied_(graph), unitOf_(statements.size()),
        isInit_(statements.size()) {
    boost::strong_components(tied_, unitOf_.data());
  }

  std::vector<MergedUnit> form() {
    mergeAlongAntiDependences();
    absorbTemporaries();
    gatherFirstWrites();
    std::vector<MergedUnit> units;
    for (std::vector<std::uint32_t>& members : componentsOf(tied_)) {
      const UnitKind kind = kindOf(members);
      units.push_back({std::move(members), kind});
    }
    return units;
  }

private:
  [[nodiscard]] bool isControl(std::size_t at) const {
    return statements_.facts(at).kind == UnitKind::Control;
  }
  [[nodiscard]] bool isLight(std::size_t at) const {
    return !statements_.isHeavy(at) && statements_.barrier(at).empty() && !isControl(at);
  }
  [[nodiscard]] bool isAlone(std::size_t at) const {
    return std::ranges::count(unitOf_, unitOf_[at]) == 1;
  }
  [[nodiscard]] auto consumersOf(std::size_t at) const {
    const auto [first, last] = boost::adjacent_vertices(at, graph_);
    return std::vector<std::size_t>(first, last);
  }

  /// Merges the two if a path leads from the earlier to the later.
  void tie(std::size_t earlier, std::size_t later) {
    if (unitOf_[earlier] == unitOf_[later] || !isLight(earlier) || !isLight(later)) return;
    boost::add_edge(later, earlier, tied_);
    std::vector<std::size_t> unitOf(unitOf_.size());
    boost::strong_components(tied_, unitOf.data());
    bool holds = unitOf[earlier] == unitOf[later];
    for (std::size_t at = 0; at < unitOf.size(); ++at)
      holds &= unitOf[at] != unitOf[later] || isLight(at);
    if (holds)
      unitOf_ = std::move(unitOf);
    else
      boost::remove_edge(later, earlier, tied_);
  }

  /// A write joins the reads of the old value that it is computed from.
  void mergeAlongAntiDependences() {
    for (const StatementEdge& edge : statements_.region.edges)
      if (edge.kind == DependenceKind::War && !edge.carried) tie(edge.from, edge.to);
  }

  /// What only one unit reads is a temporary of that unit.
  void absorbTemporaries() {
    for (std::size_t at = statements_.size(); at-- > 0;) {
      const std::vector<std::size_t> consumers = consumersOf(at);
      if (statements_.facts(at).kind != UnitKind::Init && isAlone(at) && !consumers.empty() &&
          std::ranges::all_of(consumers, [&](std::size_t consumer) {
            return unitOf_[consumer] == unitOf_[consumers.front()];
          }))
        tie(at, consumers.front());
    }
  }

  void gatherFirstWrites() {
    std::vector<bool> needsOthers(statements_.size());
    for (std::size_t at = 0; at < statements_.size(); ++at) {
      for (const StatementEdge& edge : statements_.region.edges)
        needsOthers[at] = needsOthers[at] || (edge.to == at && edge.kind == DependenceKind::Raw &&
                                              !isControl(edge.from) && !isInit_[edge.from]);
      const UnitKind kind = statements_.facts(at).kind;
      isInit_[at] =
          isLight(at) && isAlone(at) && !needsOthers[at] &&
          (kind == UnitKind::Init || (kind < UnitKind::Branch && !consumersOf(at).empty()));
      if (!isInit_[at] || at == 0 || !isInit_[at - 1]) continue;
      boost::add_edge(at - 1, at, tied_);
      tie(at - 1, at);
    }
  }

  [[nodiscard]] UnitKind kindOf(const std::vector<std::uint32_t>& members) const {
    if (isInit_[members.front()]) return UnitKind::Init;
    const UnitKind kind = statements_.facts(members.front()).kind;
    return members.size() > 1 || kind == UnitKind::Init ? UnitKind::Compute : kind;
  }

  const Statements& statements_;
  const CuGraph& graph_;
  CuGraph tied_;
  std::vector<std::size_t> unitOf_;
  std::vector<bool> isInit_;
};

} // namespace

std::vector<MergedUnit> formUnits(const Statements& statements, const CuGraph& graph) {
  return UnitFormer(statements, graph).form();
}

} // namespace dp
