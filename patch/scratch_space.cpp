// A loop whose iterations reuse a buffer can run in parallel if each has its own, and if no value
// enters or leaves an iteration through it. The text must suggest that, and a trial then shows it.
#include "parallel-analysis/spelling.h"
#include "patch/extents.h"
#include "patch/loop_draft.h"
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

class ScratchWriter {
public:
  ScratchWriter(Workshop& workshop, const LoopSite& site, LoopDraft& draft)
      : workshop_(workshop), site_(site), source_(site.source), draft_(draft),
        callees_(source_.functionsReachedFrom(site.body())) {}

  void write() {
    std::map<std::int32_t, std::set<DependenceKind>> kinds;
    for (const Dependence& dependence : site_.finding.dependences)
      for (const std::int32_t variable : variablesBehind(dependence))
        kinds[variable].insert(dependence.kind);
    for (const auto& [variable, seen] : kinds) {
      // Scratch space is read back, and written again. Anything else is data.
      if (seen.size() < 2)
        throw Refusal("`{}` is no scratch space", source_.variable(variable).name);
      addOwn(variable);
    }
    if (kinds.empty()) throw Refusal("the scratch space has no name");

    const Node& body = site_.body();
    const bool braced = body.kind == Syntax::Block;
    const Node& first = braced ? body.children.at(0) : body;
    const auto add = [&](Edits& edits, const Node& subject, Edit::Kind kind, const Lines& lines,
                         int layer) {
      if (!lines.empty())
        edits.push_back({source_.name(), source_.spanOfStatement(subject), kind, lines, layer});
    };
    if (!braced) {
      opening_.insert(opening_.begin(), "{");
      add(draft_.change.edits, body, Edit::Kind::After, {"}"}, kScratchLayer);
    }
    add(draft_.change.edits, first, Edit::Kind::Before, opening_, kScratchLayer);
    add(draft_.change.poison, first, Edit::Kind::Before, poison_, kPoisonLayer);
    surround(source_, site_.loop, {""}, poison_, draft_.change.poison, kPoisonLayer);
  }

private:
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
    Nodes callers = callees_;
    callers.push_back(&site_.body());
    for (const Node* caller : callers)
      for (const Node* call : findAll(*caller, Syntax::Call))
        if (call->name == function.name && position < call->children.size())
          for (const Node* name : findAll(call->children[position], Syntax::Name))
            if (!name->type.isNumber()) traceBack(name->variable, seen, found);
  }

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
    // A variable that the sink reaches through a pointer goes by its own name.
    for (const Node* name : names.empty() ? findAll(site_.body(), isNamed) : names) {
      if (names.empty() || &file == &source_)
        traceBack(name->variable, seen, found);
      else if (const Node* declaration = file.declarationOf(name->variable);
               declaration != nullptr && declaration->parent->kind == Syntax::Function)
        traceArguments(*declaration, seen, found);
    }
    return found;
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

  /// Throws if some code may read what the loop leaves there, whether or not the output shows it.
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
      if (functions.size() != 1 || functions.front()->children.size() != user->children.size())
        throw refuse();
      checkReaders(functions.front()->children.at(operand - user->children.data() - 1).variable,
                   checked);
    }
  }

  /// For a pointer with an extent. Only C++ allows that for a global, and does it for each thread.
  [[nodiscard]] bool isAllocatedByInitialiser(std::int32_t index) const {
    return source_.variable(index).type.category == Category::Pointer &&
           source_.variable(index).initialised;
  }

  /// Callees then reach the thread's own by the same name.
  void makeThreadPrivate(std::int32_t index) {
    const Variable& variable = source_.variable(index);
    const Node& declaration = *source_.declarationOf(index);
    if (declaration.parent != &source_.root() || declaration.span.begin > site_.loop.span.begin ||
        !Extent{variable.name}.holdsIn(*enclosing(site_.loop, Syntax::Function)))
      throw Refusal("the loop cannot name `{}`", variable.name);
    const auto end = static_cast<std::uint32_t>(source_.text().find(';', declaration.span.end) + 1);
    if (end == 0) throw Refusal("a macro declares `{}`", variable.name);
    if (!isAllocatedByInitialiser(index)) {
      draft_.change.edits.push_back(
          {source_.name(),
           {declaration.span.begin, end},
           Edit::Kind::After,
           {fmt::format("#pragma omp threadprivate({})", variable.name)}});
    } else if (findAll(source_.root(), [&](const Node& other) {
                 return other.parent == declaration.parent && other.span.meets(declaration.span);
               }).size() == 1) {
      // GCC cannot link such a variable under the pragma.
      draft_.change.edits.push_back({source_.name(),
                                     {declaration.span.begin, declaration.span.begin},
                                     Edit::Kind::Replace,
                                     {"thread_local "}});
    } else {
      throw Refusal("`{}` is declared with others", variable.name);
    }
    draft_.covered.insert(index);
  }

  void addOwn(std::int32_t index) {
    const Variable& variable = source_.variable(index);
    const std::string& name = variable.name;
    const Node* function = enclosing(site_.loop, Syntax::Function);
    const bool isPointer = variable.type.category == Category::Pointer;
    const auto extent = isPointer ? extentOf(source_, index)
                                  : Extent{.bytes = variable.type.bytes, .holders = {index}};
    const bool inCallee = std::ranges::any_of(
        callees_, [&](const Node* callee) { return !mentionsOf(index, *callee).empty(); });
    if (!extent || function == nullptr ||
        !Extent{extent->count.substr(0, extent->count.find(" / sizeof *"))}.holdsIn(*function) ||
        variable.type.category == Category::Other || !(isPointer || inCallee) ||
        mentionsOf(index, site_.loop).size() != mentionsOf(index, site_.body()).size())
      throw Refusal("`{}` cannot be copied", name);
    std::set<std::int32_t> checked;
    for (const std::int32_t holder : extent->holders) checkReaders(holder, checked);
    draft_.addCopy(name, extent->bytes);
    if (inCallee) makeThreadPrivate(index);
    if (!isPointer) return poison("&" + name, "sizeof " + name);

    const std::string own = workshop_.localName(source_, name + " own");
    const std::string array = fmt::format("__typeof__(*{}) {}[{}]", name, own, extent->count);
    if (!inCallee) {
      opening_.push_back(fmt::format("{}, *{} = {};", array, name, own));
    } else if (isAllocatedByInitialiser(index)) {
      // Each use of the global would check whether the thread has initialised it.
      opening_.push_back(workshop_.hidingLine(source_, name));
    } else {
      const std::string shared = workshop_.freshName(source_, name + " shared");
      draft_.before.push_back(fmt::format("__typeof__({0}) {1} = {0};", name, shared));
      draft_.after.push_back(fmt::format("{} = {};", name, shared));
      opening_.insert(opening_.end(), {array + ";", fmt::format("{} = {};", name, own)});
    }
    poison(name, std::to_string(extent->bytes));
  }

  /// A huge number of any type, which shows in results where a NaN might pass every test.
  void poison(std::string_view address, std::string_view size) {
    poison_.push_back(fmt::format("__builtin_memset((void*){}, 0x7f, {});", address, size));
  }

  Workshop& workshop_;
  const LoopSite& site_;
  const Source& source_;
  LoopDraft& draft_;
  Nodes callees_;
  Lines opening_; ///< The first lines of the body.
  Lines poison_;  ///< For the start of each iteration, and for after the loop.
};

} // namespace

void addScratchSpace(Workshop& workshop, const LoopSite& site, LoopDraft& draft) {
  ScratchWriter(workshop, site, draft).write();
}

} // namespace dp::patch
