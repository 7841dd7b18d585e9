// Only the run can tell which statements have real work and what joins them, so the compiler
// leaves each as a unit of its own. parallel-analysis/unit_rules.cpp merges the light ones.
#include "static/computational_units.h"

#include "static/local_flows.h"

#include <llvm/IR/Instructions.h>

namespace dp {

using namespace llvm;

namespace {

/// Tasks take two statements with work. A pipeline takes one, with something before or after it.
bool isWorthFollowing(const std::vector<Statement>& statements, bool isBody) {
  const auto heavy = count_if(statements, std::mem_fn(&Statement::mayBeHeavy));
  const auto plain = count_if(
      statements, [](const Statement& statement) { return statement.facts.kind < UnitKind::Call; });
  return heavy >= 2 || (isBody && heavy == 1 && plain > 0);
}

} // namespace

bool markStatements(FunctionAnalysis& analysis, const AddressTracker& addresses,
                    FactsBuilder& builder) {
  std::optional<LocalFlows> flows;
  std::vector<std::pair<Instruction*, StatementStart>> starts;
  std::vector<std::pair<Instruction*, StatementStart>> ends;
  for (const ControlRegion& region : controlRegions(analysis.function, analysis.nest)) {
    const std::vector<Statement> statements = statementsOf(region, analysis.nest);
    const bool isBody = region.loop != nullptr && region.depth == 0;
    if (!isWorthFollowing(statements, isBody)) continue;
    if (!flows) flows.emplace(analysis.function, analysis.nest, addresses);

    const auto id = static_cast<Index>(builder.facts.regions.size());
    RegionFacts& facts = builder.facts.regions.emplace_back(
        RegionFacts{.file = builder
                                .placeOf(DILocation::get(analysis.function.getContext(), 1, 0,
                                                         analysis.function.getSubprogram()))
                                .file,
                    .function = analysis.id,
                    .loop = region.loop != nullptr ? region.loop->id : kNone,
                    .depth = region.depth,
                    .edges = flows->between(statements, isBody)});
    for (const Statement& statement : statements) {
      starts.push_back({statement.first, {id, static_cast<Index>(facts.statements.size())}});
      facts.statements.push_back(statement.facts);
    }
    for (BasicBlock* block : region.ends)
      if (Instruction* jump = block->getTerminator(); jump->getNumSuccessors() == 1)
        ends.push_back({jump, {id, static_cast<Index>(statements.size())}});
  }
  // A region that ends at a jump must end after all that start there, and inner ones first.
  append_range(starts, reverse(ends));
  for (const auto& [before, start] : starts)
    analysis.statementStarts[insertMarker(*before, nullptr)] = start;
  return !starts.empty();
}

} // namespace dp
