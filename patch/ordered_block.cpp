// If both ends of every carried dependence lie in one block that runs in the iterations' order, the
// rest of the body can overlap.
#include "patch/loop_draft.h"
#include "reports/advice.h"

#include <algorithm>

namespace dp::patch {
namespace {

Refusal notOrderable() {
  return Refusal("what blocks it is not confined to a short part of its body");
}

bool callsUnseenCode(const Source& source, const Node& statement) {
  Nodes code = source.functionsReachedFrom(statement);
  const Nodes functions = code;
  code.push_back(&statement);
  return std::ranges::any_of(code, [&](const Node* part) {
    return std::ranges::any_of(findAll(*part, Syntax::Call), [&](const Node* call) {
      return !call->has(kSystem) && std::ranges::count(functions, call->name, &Node::name) == 0;
    });
  });
}

/// The body's statements under which the line may run.
Nodes statementsRunning(const LoopSite& site, const Location& at) {
  const Source& source = site.source;
  if (at.file != source.name()) throw notOrderable();
  const bool inLoop = source.coversLine(site.loop, at.line);
  // A lambda runs where it is called, and a destructor where no statement shows it.
  for (const Node* hidden : findAll(source.root(), [](const Node& node) {
         return node.kind == Syntax::Lambda ||
                (node.kind == Syntax::Function && node.name.starts_with('~'));
       }))
    if (source.coversLine(*hidden, at.line) && !hidden->span.holds(site.loop.span))
      throw notOrderable();
  Nodes statements;
  for (const Node& statement : site.body().children)
    if (source.coversLine(statement, at.line) || (!inLoop && callsUnseenCode(source, statement)) ||
        std::ranges::any_of(source.functionsReachedFrom(statement), [&](const Node* function) {
          return source.coversLine(*function, at.line);
        }))
      statements.push_back(&statement);
  if (statements.empty()) throw notOrderable();
  return statements;
}

std::span<const Node> blockedStatements(const LoopSite& site) {
  std::set<Location> ends;
  for (const Dependence& dependence : site.finding.dependences)
    ends.insert({dependence.source, dependence.sink});
  for (const Obstacle& obstacle : site.finding.obstacles) {
    if (obstacle.kind != ObstacleKind::HiddenState) throw notOrderable();
    ends.insert(obstacle.where);
  }
  if (site.body().kind != Syntax::Block || ends.empty()) throw notOrderable();
  std::set<const Node*> blocked;
  for (const Location& end : ends)
    for (const Node* statement : statementsRunning(site, end)) blocked.insert(statement);
  // The block must reach the end if later statements may need its declarations. So it must if
  // there is a WAR, of whose reads the profile names only one.
  const Node* last = *blocked.rbegin();
  if (std::any_of(*blocked.begin(), last + 1,
                  [](const Node& statement) { return statement.kind == Syntax::Declarations; }) ||
      std::ranges::count(site.finding.dependences, DependenceKind::War, &Dependence::kind) > 0)
    last = &site.body().children.back();
  return {*blocked.begin(), last + 1};
}

double shareOfLines(const Findings& findings, const LoopFinding& loop, std::uint32_t first,
                    std::uint32_t last) {
  const Region* body = bodyOf(findings, loop);
  if (body == nullptr) return 1;
  double share = 0;
  for (const Unit& unit : body->units)
    if (std::ranges::any_of(unit.lines,
                            [&](std::uint32_t line) { return first <= line && line <= last; }))
      share += unit.share;
  return share;
}

} // namespace

double addOrderedBlock(const Findings& findings, const LoopSite& site, LoopDraft& draft) {
  const Source& source = site.source;
  const std::span<const Node> statements = blockedStatements(site);
  const Span span{statements.front().span.begin, source.spanOfStatement(statements.back()).end};
  if (statements.size() == site.body().children.size() ||
      source.text(span).find("\n#") != std::string_view::npos)
    throw notOrderable();
  for (const Node* name : findAll(site.body(), Syntax::Name)) {
    const bool inside =
        std::ranges::all_of(mentionsOf(name->variable, site.loop),
                            [&](const Node* mention) { return span.holds(mention->span); });
    if (inside) {
      draft.covered.insert(name->variable);
    } else if (std::ranges::any_of(site.finding.dependences, [&](const Dependence& dependence) {
                 return dependence.kind == DependenceKind::War &&
                        dependence.sinkHolder.variable == name->name;
               })) {
      throw notOrderable();
    }
  }

  Lines before{"#pragma omp ordered"};
  if (statements.size() > 1 || statements.front().kind == Syntax::Declarations) {
    before.emplace_back("{");
    draft.change.edits.push_back({source.name(), span, Edit::Kind::After, {"}"}, -1});
  }
  draft.change.edits.push_back({source.name(), span, Edit::Kind::Before, before, -1});
  return shareOfLines(findings, site.finding, source.lineOf(span.begin), source.lineOf(span.end));
}

} // namespace dp::patch
