// The profile says which variables need a clause. The text must agree, for the inputs to come.
#include "patch/loop_draft.h"
#include "reports/suggestion.h"

#include <algorithm>

namespace dp::patch {
namespace {

bool isInHeader(const LoopSite& site, std::int32_t variable) {
  return std::ranges::any_of(mentionsOf(variable, site.loop), [&](const Node* mention) {
    return !site.body().span.holds(mention->span);
  });
}

bool mayBeWritten(const Node* mention) {
  const Node* user = mention->parent;
  while (user->kind == Syntax::Parentheses) user = user->parent;
  return !mention->type.isScalar() || writeTo(*mention) != nullptr || user->name == "&" ||
         user->kind == Syntax::Call || user->kind == Syntax::Variable;
}

/// Whether the loop may meet a value in the variable, and have no iteration to replace it.
bool mayKeepOldValue(const LoopSite& site, std::int32_t index) {
  const auto varies = [](const Node* part) {
    return part == nullptr || !findAll(*part, [](const Node& node) {
                                 return node.kind == Syntax::Name || node.kind == Syntax::Member ||
                                        node.kind == Syntax::Call;
                               }).empty();
  };
  const Variable& variable = site.source.variable(index);
  const Node* declaration = site.source.declarationOf(index);
  const bool hasNoValueYet =
      variable.automatic && !variable.initialised && declaration != nullptr &&
      declaration->parent->parent == site.loop.parent &&
      declaration->parent->kind == Syntax::Declarations &&
      site.loop.span.holds(mentionsOf(index, *site.loop.parent).front()->span);
  return (varies(site.start) || varies(site.bound)) && !hasNoValueYet;
}

Refusal conditionallyAssigned(std::string_view name) {
  return Refusal(
      "only some iterations assign `{}`, so no clause keeps its last value. Reduce the "
      "number of the last such iteration with `max`, and compute the value after the loop",
      name);
}

void addInduction(const LoopSite& site, const Induction& induction, LoopDraft& draft) {
  if (site.loop.kind == Syntax::RangeFor && induction.controlsLoop) return;
  const Node* mention = site.sharedVariable(induction.variable);
  if (site.counter != kNoVariable &&
      site.source.variable(site.counter).name == induction.variable) {
    if (mention == nullptr || mention->variable != site.counter || !induction.readAfterLoop) return;
    // Without an iteration, `lastprivate` leaves the counter as it was.
    const std::optional<std::string> first = site.source.oneLine(site.loop.children[0]);
    if (!first || !site.isInvariant(*site.start))
      throw Refusal("`{}` is read after the loop. Compute its last value there",
                    induction.variable);
    draft.before.push_back(*first + ";");
    draft.list("lastprivate(", site, *mention);
    return;
  }
  if (mention == nullptr || induction.step.empty() || isInHeader(site, mention->variable))
    throw Refusal("`{}` moves along with the loop. Compute it in the body, from the counter",
                  induction.variable);
  draft.clauses[fmt::format("linear({}:{}", mention->name, linearStep(induction))];
  draft.covered.insert(mention->variable);
}

/// Whether all that the loop does with it is to store one and the same literal.
bool isFlag(const Source& source, const Nodes& mentions) {
  const Node* first = writeTo(*mentions.front());
  return std::ranges::all_of(mentions, [&](const Node* mention) {
    const Node* write = writeTo(*mention);
    return write != nullptr && write->name == "=" && isStatement(*write) && !write->has(kInMacro) &&
           write->children[1].kind == Syntax::Literal && source.areAlike(*write, *first) &&
           mention->type.category == Category::Integer && mention->type.bytes <= sizeof(long);
  });
}

} // namespace

void LoopDraft::addCopy(std::string_view name, std::uint64_t bytes) {
  copiedBytes += bytes;
  if (copiedBytes > kMostCopiedBytes)
    throw Refusal("each thread needs a copy of `{}`, and {} KiB may not fit on its stack. Allocate "
                  "it in the loop's body",
                  name, copiedBytes / 1024);
}

void LoopDraft::list(const std::string& clause, const LoopSite& site, const Node& mention) {
  if (mention.variable != site.counter && isInHeader(site, mention.variable))
    throw Refusal("the loop's header uses `{}`, of which each thread needs a copy. Give the header "
                  "a variable of its own",
                  mention.name);
  clauses[clause].emplace(mention.has(kInMacro) ? mention.name : site.source.text(mention.span));
  if (covered.insert(mention.variable).second) addCopy(mention.name, mention.type.bytes);
  if (clause != "private(") {
    combinedBytes += mention.type.bytes;
    change.copiesSharedData |=
        !mention.type.isScalar() || !site.source.variable(mention.variable).automatic;
  }
}

void addPrivates(const LoopSite& site, LoopDraft& draft) {
  const LoopFinding& loop = site.finding;
  draft.covered.insert(site.counter);
  for (const Induction& induction : loop.inductions) addInduction(site, induction, draft);
  for (const auto& [name, clause, large] : loop.privates) {
    if (std::ranges::count(loop.inductions, name, &Induction::variable) > 0) continue;
    const Node* mention = site.sharedVariable(name);
    if (mention == nullptr || mention->variable == site.counter) continue;
    if (std::ranges::none_of(mentionsOf(mention->variable, site.loop), mayBeWritten))
      throw Refusal("the loop writes `{}` under another name. Use the one name throughout", name);
    // Such a scalar was read before the loop wrote it, or happened to be written last of all.
    if (clause == Clause::FirstPrivate && mention->type.isScalar())
      throw conditionallyAssigned(name);
    draft.list(fmt::format("{}(", nameOf(clause)), site, *mention);
    // Without an iteration, GCC copies out a copy that nothing has assigned.
    if (clause == Clause::LastPrivate && mayKeepOldValue(site, mention->variable))
      draft.list("firstprivate(", site, *mention);
  }
}

void checkSharedScalars(const LoopSite& site, LoopDraft& draft) {
  for (const Node* name : findAll(site.body(), Syntax::Name)) {
    if (writeTo(*name) == nullptr || site.source.isLocalTo(name->variable, site.loop) ||
        !draft.covered.insert(name->variable).second)
      continue;
    const Nodes mentions = mentionsOf(name->variable, site.loop);
    if (!isFlag(site.source, mentions)) {
      const auto& unrun = site.finding.linesNeverRun;
      if (const std::uint32_t line = site.source.lineOf(name->span.begin);
          std::ranges::count(unrun, line) > 0)
        throw Refusal(
            "line {} assigns the shared `{}`, and never ran. Profile an input that runs it", line,
            name->name);
      throw conditionallyAssigned(name->name);
    }
    for (const Node* mention : mentions)
      surround(site.source, *writeTo(*mention), {"#pragma omp atomic write"}, {},
               draft.change.edits);
  }
}

} // namespace dp::patch
