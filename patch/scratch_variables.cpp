#include "patch/scratch_variables.h"

#include "parallel-analysis/spelling.h"
#include "patch/extents.h"
#include "patch/updates.h"

#include <algorithm>

namespace dp::patch {
namespace {

/// The nearest ancestor that does more than to cast the node, and its child that leads there.
std::pair<const Node*, const Node*> userOf(const Node& node) {
  const Node* operand = &node;
  while (operand->parent->parent != nullptr && &withoutCasts(*operand->parent) == &node)
    operand = operand->parent;
  return {operand->parent, operand};
}

class ScratchFinder {
public:
  ScratchFinder(const Workshop& workshop, const LoopSite& site)
      : workshop_(workshop), site_(site), source_(site.source),
        callees_(source_.functionsReachedFrom(site.body())) {}

  /// A race reveals any that the text hides.
  [[nodiscard]] std::set<std::int32_t> variablesBehind(const Dependence& dependence) const {
    const auto isNamed = [&](const Node& node) {
      return node.kind == Syntax::Name && node.name == rootOf(dependence.variable);
    };
    const Source& file = workshop_.sourceOf(dependence.sink.file);
    const Nodes names = findAll(file.root(), [&](const Node& node) {
      return isNamed(node) && file.coversLine(node, dependence.sink.line);
    });
    std::set<std::int32_t> seen;
    std::set<std::int32_t> found;
    for (const Node* name : names) {
      if (&file == &source_)
        traceBack(name->variable, seen, found);
      else if (const Node* declaration = file.declarationOf(name->variable);
               declaration != nullptr && declaration->parent->kind == Syntax::Function)
        traceArguments(*declaration, seen, found);
    }
    // A variable that the sink reaches through a pointer goes by its own name.
    for (const Node* code : names.empty() ? bodyAndCallees() : Nodes())
      for (const Node* name : findAll(*code, isNamed)) traceBack(name->variable, seen, found);
    return found;
  }

  void checkReaders(std::int32_t variable, std::set<std::int32_t>& checked) const {
    if (!checked.insert(variable).second) return;
    const auto refuse = [&] {
      return Refusal("`{}` may be read after the loop", source_.variable(variable).name);
    };
    if (source_.variable(variable).namedElsewhere) throw refuse();
    for (const Node* mention : mentionsOf(variable, source_.root())) {
      const Node* element = mention;
      while (element->parent->kind == Syntax::Subscript && &baseOf(*element->parent) == mention)
        element = element->parent;
      const Node* write = writeTo(*element);
      const auto [user, operand] = userOf(*mention);
      const bool onlyTests = mention->type.category == Category::Pointer &&
                             (user->kind == Syntax::If || user->name == "!" || user->name == "==" ||
                              user->name == "!=");
      if ((write != nullptr && write->name == "=") || onlyTests ||
          enclosing(*mention, Syntax::Size) != nullptr ||
          (user->kind == Syntax::Call && user->name == "free") || precedesLoopForGood(*mention) ||
          isInScratchLoop(*mention))
        continue;
      const Nodes functions = user->kind == Syntax::Call && !mention->type.isNumber()
                                  ? functionsNamed(user->name)
                                  : Nodes();
      if (functions.size() != 1 || functions.front()->children.size() != user->children.size() ||
          operand == &user->children.front())
        throw refuse();
      const Node& parameter = functions.front()->children[operand - user->children.data() - 1];
      if (parameter.kind != Syntax::Variable) throw refuse();
      checkReaders(parameter.variable, checked);
    }
  }

private:
  [[nodiscard]] Nodes bodyAndCallees() const {
    Nodes code = callees_;
    code.push_back(&site_.body());
    return code;
  }

  [[nodiscard]] Nodes functionsNamed(std::string_view name) const {
    return findAll(source_.root(), [&](const Node& node) {
      return node.kind == Syntax::Function && node.name == name;
    });
  }

  /// Adds what the variable stands for in the loop: itself, or what calls give to that parameter.
  void traceBack(std::int32_t variable, std::set<std::int32_t>& seen,
                 std::set<std::int32_t>& found) const {
    const Node* declaration = source_.declarationOf(variable);
    if (declaration == nullptr || !seen.insert(variable).second) return;
    const Node* function = enclosing(*declaration, Syntax::Function);
    const bool inCallee = std::ranges::count(callees_, function) > 0;
    if (!source_.variable(variable).automatic ||
        (!inCallee && !source_.isLocalTo(variable, site_.loop))) {
      found.insert(variable);
      return;
    }
    if (declaration->parent == function) traceArguments(*declaration, seen, found);
  }

  /// The parameter may be of a function in another file.
  void traceArguments(const Node& parameter, std::set<std::int32_t>& seen,
                      std::set<std::int32_t>& found) const {
    const Node& function = *parameter.parent;
    const std::size_t position = &parameter - function.children.data() + 1;
    for (const Node* caller : bodyAndCallees())
      for (const Node* call : findAll(*caller, Syntax::Call))
        if (call->name == function.name && position < call->children.size())
          for (const Node* name : findAll(call->children[position], Syntax::Name))
            if (!name->type.isNumber()) traceBack(name->variable, seen, found);
  }

  /// Whether the mention stands in this loop, or in another whose iterations reuse the storage.
  [[nodiscard]] bool isInScratchLoop(const Node& mention) const {
    if (site_.body().span.holds(mention.span) ||
        std::ranges::count(callees_, enclosing(mention, Syntax::Function)) > 0)
      return true;
    return std::ranges::any_of(workshop_.findings.loops, [&](const LoopFinding& loop) {
      if (loop.where.file != source_.name() || loop.verdict != Verdict::NeedsRenaming ||
          std::ranges::count(loop.dependences, mention.name, &Dependence::variable) == 0)
        return false;
      return std::ranges::any_of(findAll(source_.root(), isLoop), [&](const Node* other) {
        return source_.lineOf(other->span.begin) == loop.where.line &&
               !other->span.holds(site_.loop.span) &&
               (other->span.holds(mention.span) ||
                std::ranges::count(source_.functionsReachedFrom(*other),
                                   enclosing(mention, Syntax::Function)) > 0);
      });
    });
  }

  [[nodiscard]] bool precedesLoopForGood(const Node& mention) const {
    const Node* function = enclosing(site_.loop, Syntax::Function);
    return function != nullptr && function->name == "main" &&
           site_.loop.parent->parent == function && function->span.holds(mention.span) &&
           mention.span.end <= site_.loop.span.begin;
  }

  const Workshop& workshop_;
  const LoopSite& site_;
  const Source& source_;
  Nodes callees_;
};

} // namespace

std::set<std::int32_t> scratchVariables(const Workshop& workshop, const LoopSite& site) {
  const ScratchFinder finder(workshop, site);
  std::map<std::int32_t, std::set<DependenceKind>> kinds;
  for (const Dependence& dependence : site.finding.dependences)
    for (const std::int32_t variable : finder.variablesBehind(dependence))
      kinds[variable].insert(dependence.kind);
  if (kinds.empty()) throw Refusal("the scratch space has no name");
  std::set<std::int32_t> variables;
  for (const auto& [variable, seen] : kinds) {
    // Scratch space is read back, and written again.
    if (seen.size() < 2)
      throw Refusal("`{}` is no scratch space", site.source.variable(variable).name);
    variables.insert(variable);
  }
  return variables;
}

void checkNoLaterReader(const Workshop& workshop, const LoopSite& site,
                        const std::set<std::int32_t>& holders) {
  const ScratchFinder finder(workshop, site);
  std::set<std::int32_t> checked;
  for (const std::int32_t holder : holders) finder.checkReaders(holder, checked);
}

} // namespace dp::patch
