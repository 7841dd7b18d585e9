// Each reduction takes the cheapest form that is sure to be right: a clause on its name, a clause
// on a section behind a pointer, a clause on a new local, or else updates that take turns.
#include "patch/extents.h"
#include "patch/loop_draft.h"
#include "patch/updates.h"
#include "reports/phrases.h"
#include "reports/suggestion.h"

#include <algorithm>

namespace dp::patch {
namespace {

using Updates = std::vector<Update>;

/// In instructions, with other cores wanting the same cache line.
constexpr double kAtomicCost = 100;
constexpr double kCriticalCost = 500;
/// Copying this much costs no more than a fork.
constexpr std::uint64_t kSmallCopyBytes = 16 << 10;

class ReductionWriter {
public:
  ReductionWriter(Workshop& workshop, const LoopSite& site, LoopDraft& draft)
      : workshop_(workshop), site_(site), source_(site.source), draft_(draft) {}

  void write() {
    std::vector<std::pair<const Reduction*, Updates>> inMemory;
    for (const Reduction& reduction : site_.finding.reductions) {
      if (addByName(reduction)) continue;
      Updates updates = updatesOf(workshop_, site_, reduction);
      draft_.change.reordersRounding |= rounds(reduction, *updates.front().target);
      inMemory.emplace_back(&reduction, std::move(updates));
    }
    // Two names may stand for the same bytes. A section is merged while other threads still run,
    // and a local is stored after them, so only a local that starts from zero can mix with atomics.
    const bool alone = inMemory.size() == 1;
    std::erase_if(inMemory,
                  [&](const auto& entry) { return addLocals(*entry.first, entry.second, alone); });
    if (std::ranges::all_of(inMemory, [&](const auto& entry) {
          return sectionFor(entry.second, inMemory.size()).has_value();
        })) {
      for (const auto& [reduction, updates] : inMemory) addSection(*reduction, updates);
      return;
    }
    Updates guarded;
    for (const auto& [reduction, updates] : inMemory)
      guarded.insert(guarded.end(), updates.begin(), updates.end());
    guard(guarded);
  }

private:
  static std::string clauseFor(const Reduction& reduction) {
    return fmt::format("reduction({}:", nameOf(reduction.op));
  }

  static bool rounds(const Reduction& reduction, const Node& target) {
    return (target.type.floating || target.type.bytes == 0) &&
           (reduction.op == Operator::Add || reduction.op == Operator::Multiply);
  }

  /// How often the innermost loop around the line repeated.
  [[nodiscard]] double executionsOf(const Location& at) const {
    const LoopFinding* innermost = nullptr;
    for (const LoopFinding& loop : workshop_.findings.loops)
      if (loop.where.file == at.file && loop.where.line <= at.line && at.line <= loop.lastLine &&
          (innermost == nullptr || loop.where > innermost->where))
        innermost = &loop;
    return static_cast<double>((innermost != nullptr ? *innermost : site_.finding).iterations);
  }

  [[nodiscard]] double executionsOf(const Update& update) const {
    return executionsOf(
        Location{update.source->name(), update.source->lineOf(update.write->span.begin)});
  }

  [[nodiscard]] bool copyPays(std::uint64_t bytes, double updates) const {
    const auto copied =
        static_cast<double>(bytes * site_.finding.invocations * workshop_.machine.cores);
    return draft_.copiedBytes + bytes <= kMostCopiedBytes &&
           (bytes <= kSmallCopyBytes || copied < updates * kAtomicCost);
  }

  bool addByName(const Reduction& reduction) {
    if (reduction.form > ReductionForm::Declared) return false;
    const Node* mention = site_.sharedVariable(reduction.variable);
    if (mention == nullptr) return true;
    if (reduction.form == ReductionForm::Declared) {
      const std::string name = workshop_.freshName(source_, reduction.variable + " sum");
      draft_.before.push_back(declarationOfSum(reduction, name));
      draft_.list(fmt::format("reduction({}:", name), site_, *mention);
      draft_.change.reordersRounding = true;
      return true;
    }
    const double updates =
        executionsOf(Location{source_.name(), source_.lineOf(mention->span.begin)});
    if (!copyPays(mention->type.bytes, updates)) return false;
    draft_.list(clauseFor(reduction), site_, *mention);
    draft_.change.reordersRounding |= rounds(reduction, *mention);
    return true;
  }

  /// Whether the updates all stand in this loop's own invocation, and are all that uses `storage`.
  [[nodiscard]] bool areOnlyUses(const Updates& updates, const Node& storage) const {
    const Node* function = enclosing(site_.loop, Syntax::Function);
    const auto isInUpdate = [&](const Node* use) {
      return std::ranges::any_of(
          updates, [&](const Update& update) { return update.statement->span.holds(use->span); });
    };
    return std::ranges::all_of(updates,
                               [&](const Update& update) {
                                 return update.source == &source_ &&
                                        site_.body().span.holds(update.statement->span);
                               }) &&
           std::ranges::all_of(occurrencesOf(source_, storage, site_.loop), isInUpdate) &&
           std::ranges::count(source_.functionsReachedFrom(site_.body()), function) == 0;
  }

  static bool startsFromZero(Operator op) {
    return op == Operator::Add || op == Operator::BitOr || op == Operator::BitXor;
  }

  static bool isIndirect(const Node& target) {
    return !findAll(target, [](const Node& node) {
              return node.type.category == Category::Pointer || node.kind == Syntax::Subscript;
            }).empty();
  }

  [[nodiscard]] bool fitsLocal(const Update& update, const Updates& all, bool fromZero) const {
    const Node& target = *update.target;
    if (!areOnlyUses(all, target) || !target.type.isNumber() || target.has(kUnaligned) ||
        !site_.isInvariant(target) || !source_.oneLine(target) ||
        std::ranges::any_of(occurrencesOf(source_, target, site_.body()),
                            [](const Node* use) { return use->has(kInMacro); }))
      return false;
    // Copying in reads the target, which a test in the loop may be there to prevent.
    const Node* around = update.statement->parent;
    return fromZero || (source_.areAlike(target, *all.front().target) &&
                        (!isIndirect(target) || around == &site_.body() || around == &site_.loop));
  }

  bool addLocals(const Reduction& reduction, const Updates& updates, bool alone) {
    const bool fromZero = startsFromZero(reduction.op);
    if (reduction.form != ReductionForm::Local || !(fromZero || alone) ||
        !std::ranges::all_of(
            updates, [&](const Update& update) { return fitsLocal(update, updates, fromZero); }))
      return false;
    std::set<const Node*> replaced;
    for (const Update& update : updates) {
      if (replaced.contains(update.target)) continue;
      const std::string target = source_.oneLine(*update.target).value();
      const std::string local = workshop_.freshName(source_, reduction.variable + " local");
      for (const Node* use : occurrencesOf(source_, *update.target, site_.body())) {
        draft_.change.edits.push_back({source_.name(), use->span, Edit::Kind::Replace, {local}});
        replaced.insert(use);
      }
      draft_.clauses[clauseFor(reduction)].insert(local);
      draft_.before.push_back(
          fmt::format("{} {} = {};", update.target->type.spelling, local, fromZero ? "0" : target));
      // Where no update ran, the target need not exist.
      const std::string test =
          fromZero && isIndirect(*update.target) ? fmt::format("if ({} != 0) ", local) : "";
      draft_.after.push_back(
          fmt::format("{}{} {}= {};", test, target, fromZero ? nameOf(reduction.op) : "", local));
      draft_.covered.insert(update.target->variable);
    }
    draft_.change.copiesSharedData = true;
    return true;
  }

  [[nodiscard]] std::optional<Extent> sectionFor(const Updates& updates,
                                                 std::size_t sections) const {
    const Node& base = baseOf(*updates.front().target);
    if (base.kind != Syntax::Name || !areOnlyUses(updates, base) || !site_.isInvariant(base) ||
        std::ranges::any_of(updates, [&](const Update& update) {
          return update.target->kind != Syntax::Subscript ||
                 bare(update.target->children[0]).variable != base.variable;
        }))
      return std::nullopt;
    const std::optional<Extent> extent = extentOf(source_, base.variable);
    const Node* function = enclosing(site_.loop, Syntax::Function);
    if (!extent || function == nullptr || !extent->holdsIn(*function)) return std::nullopt;
    return copyPays(extent->bytes * sections, executionsOf(updates.front())) ? extent
                                                                             : std::nullopt;
  }

  void addSection(const Reduction& reduction, const Updates& updates) {
    const Node& base = baseOf(*updates.front().target);
    const Extent extent = extentOf(source_, base.variable).value();
    draft_.clauses[clauseFor(reduction)].insert(fmt::format("{}[:{}]", base.name, extent.text()));
    // Through a global pointer, Clang 19 lets all threads update the original section.
    if (!source_.variable(base.variable).automatic) {
      draft_.before.push_back(workshop_.hidingLine(source_, base.name));
      draft_.needsScope = true;
    }
    draft_.addCopy(base.name, extent.bytes);
    draft_.combinedBytes += extent.bytes;
    draft_.change.copiesSharedData = true;
  }

  /// `atomic` and `critical` do not exclude each other, so all take the same one.
  void guard(const Updates& updates) {
    const bool atomic = std::ranges::all_of(updates, &Update::hasAtomicForm);
    for (const Update& update : updates) {
      const Source& source = *update.source;
      if (!atomic && !std::ranges::all_of(findAll(*update.statement, Syntax::Call),
                                          [](const Node* call) { return call->has(kSystem); }))
        throw Refusal("the update at {} needs a lock, and calls a function. Move the call to a "
                      "statement of its own",
                      place({source.name(), source.lineOf(update.write->span.begin)}));
      // Critical blocks must not nest.
      if (std::ranges::any_of(updates, [&](const Update& other) {
            return other.source == &source && other.statement != update.statement &&
                   other.statement->span.holds(update.statement->span);
          }))
        continue;
      surround(source, *update.statement, {atomic ? "#pragma omp atomic" : "#pragma omp critical"},
               {}, draft_.change.edits, atomic ? 1 : 0);
      draft_.change.guarded.push_back({source.name(), update.statement->span});
      draft_.serialInstructions += executionsOf(update) * (atomic ? kAtomicCost : kCriticalCost);
      if (&source == &source_) draft_.covered.insert(update.target->variable);
    }
  }

  Workshop& workshop_;
  const LoopSite& site_;
  const Source& source_;
  LoopDraft& draft_;
};

} // namespace

void addReductions(Workshop& workshop, const LoopSite& site, LoopDraft& draft) {
  ReductionWriter(workshop, site, draft).write();
}

} // namespace dp::patch
