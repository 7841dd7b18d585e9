// Chooses how a loop's iterations are shared out, and predicts what that gains.
#include "patch/loop_change.h"

#include "patch/loop_draft.h"
#include "reports/explanation.h"
#include "reports/source_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace dp::patch {
namespace {

/// A block that is this much heavier than the mean calls for a dynamic schedule.
constexpr double kUneven = 1.2;
/// With fewer iterations for each core, some cores wait for long.
constexpr double kTripsPerCore = 4;
/// Of a fork's cost, what a region still costs when its `if` fails.
constexpr double kSerialisedShare = 0.1;

class LoopWriter {
public:
  LoopWriter(Workshop& workshop, const LoopFinding& loop)
      : workshop_(workshop), machine_(workshop.machine), loop_(loop),
        site_(loop, workshop.sourceOf(loop.where.file)), trips_(site_.trips()),
        forks_(static_cast<double>(loop.invocations)) {}

  Change write() && {
    addPrivates(site_, draft_);
    addReductions(workshop_, site_, draft_);
    const bool ordered = isOrdered();
    if (ordered) orderedShare_ = addOrderedBlock(workshop_.findings, site_, draft_);
    if (loop_.verdict == Verdict::NeedsRenaming) addScratchSpace(workshop_, site_, draft_);
    const std::string collapse = runsInParallel(loop_.verdict) ? collapseClause() : "";
    checkSharedScalars(site_, draft_);

    Change& change = draft_.change;
    change.directive = "parallel for" + collapse + dataClauses();
    change.directive += ordered ? " ordered schedule(static, 1)" : scheduleClause();
    if (collapse.empty()) change.directive += ifClause();
    draft_.before.push_back("#pragma omp " + change.directive);
    if (draft_.needsScope) {
      draft_.before.insert(draft_.before.begin(), "{");
      draft_.after.emplace_back("}");
    }
    site_.respellHeader(change.edits);
    surround(site_.source, site_.loop, draft_.before, draft_.after, change.edits);
    surround(site_.source, site_.loop, {kStartTimer}, {kStopTimer}, change.timers, kTimerLayer);
    change.plain = !ordered;
    change.where = loop_.where;
    change.function = loop_.function;
    change.stretches = {{site_.source.name(), site_.loop.span}};
    change.coverage = loop_.coverage;
    change.forks = forks_;
    change.speedUp = work() / time();
    change.linesNeverRun = loop_.linesNeverRun;
    return std::move(change);
  }

private:
  [[nodiscard]] bool isOrdered() const { return loop_.verdict == Verdict::Sequential; }
  [[nodiscard]] double work() const {
    return std::max(1.0, static_cast<double>(loop_.instructions));
  }
  [[nodiscard]] double iterationLength() const {
    return work() / (trips_ * static_cast<double>(loop_.invocations));
  }

  [[nodiscard]] std::string dataClauses() const {
    std::string text;
    for (const bool reductions : {false, true})
      for (const auto& [start, items] : draft_.clauses)
        if (start.starts_with("reduction") == reductions)
          text += fmt::format(" {}{})", start, fmt::join(items, ", "));
    return text;
  }

  /// The loop that is all of the body, if its iterations are independent on the same terms.
  [[nodiscard]] const LoopFinding* collapsibleLoop() const {
    const Node* inner = &site_.body();
    if (inner->kind == Syntax::Block && inner->children.size() == 1)
      inner = &inner->children.front();
    const Source& source = site_.source;
    const Location place{source.name(), source.lineOf(inner->span.begin),
                         source.columnOf(inner->span.begin)};
    const auto& loops = workshop_.findings.loops;
    const auto found = std::ranges::find(loops, place, &LoopFinding::where);
    if (inner->kind != Syntax::For || found == loops.end() || !runsInParallel(found->verdict))
      return nullptr;
    for (const LoopFinding* loop : {&loop_, &*found}) {
      if (loop->inductions.size() != 1 || loop->inductions.front().readAfterLoop) return nullptr;
      for (const PrivateVariable& entry : loop->privates)
        if (entry.clause != Clause::Private ||
            std::ranges::count(loop_.privates, entry.variable, &PrivateVariable::variable) == 0)
          return nullptr;
      for (const Reduction& reduction : loop->reductions) {
        const auto listed = draft_.clauses.find(fmt::format("reduction({}:", nameOf(reduction.op)));
        if (listed == draft_.clauses.end() || !listed->second.contains(reduction.variable))
          return nullptr;
      }
    }
    return &*found;
  }

  [[nodiscard]] bool hasFixedHeader(const LoopSite& inner) const {
    return std::all_of(
        inner.loop.children.begin(), inner.loop.children.end() - 1, [&](const Node& part) {
          return findAll(part,
                         [&](const Node& node) {
                           if (node.kind == Syntax::Name)
                             return node.variable != inner.counter && !site_.isInvariant(node);
                           return node.kind == Syntax::Call || node.kind == Syntax::Subscript ||
                                  node.kind == Syntax::Member ||
                                  (node.kind == Syntax::Unary && node.name == "*");
                         })
              .empty();
        });
  }

  std::string collapseClause() try {
    const bool tooFew =
        static_cast<double>(loop_.longestInvocation) < kTripsPerCore * machine_.cores;
    const LoopFinding* found =
        tooFew && site_.loop.kind == Syntax::For ? collapsibleLoop() : nullptr;
    if (found == nullptr) return "";
    const LoopSite inner(*found, site_.source);
    // A bound in a global could change in a callee, between two runs of the inner loop.
    if (!hasFixedHeader(inner) ||
        found->iterations != found->longestInvocation * found->invocations)
      return "";
    trips_ *= inner.trips();
    inner.respellHeader(draft_.change.edits);
    // OpenMP makes the inner counter private.
    if (const auto privates = draft_.clauses.find("private("); privates != draft_.clauses.end()) {
      if (!site_.source.isLocalTo(inner.counter, inner.loop))
        privates->second.erase(site_.source.variable(inner.counter).name);
      if (privates->second.empty()) draft_.clauses.erase(privates);
    }
    return " collapse(2)";
  } catch (const Refusal&) {
    return "";
  }

  /// The profile has no lengths for the iterations of a proved nest, but the text shows a triangle.
  [[nodiscard]] bool isTriangular() const {
    return std::ranges::any_of(findAll(site_.body(), Syntax::For), [&](const Node* inner) {
      return inner->children.size() == 4 &&
             mentionsOf(site_.counter, inner->children[0]).empty() !=
                 mentionsOf(site_.counter, inner->children[1]).empty();
    });
  }

  std::string scheduleClause() {
    // `firstprivate` and `linear` count on each thread going through its iterations in order.
    const bool needsOrder = std::ranges::any_of(draft_.clauses, [](const auto& clause) {
      return clause.first.starts_with("first") || clause.first.starts_with("linear");
    });
    if (loop_.speculation.unevenness < kUneven && !isTriangular()) return "";
    const double cheapEnough = 10 * machine_.signal / iterationLength();
    const double smallEnough = trips_ / (2 * kTripsPerCore * machine_.cores);
    const auto chunk = std::bit_floor(
        static_cast<std::uint64_t>(std::max(1.0, std::min(cheapEnough, smallEnough))));
    handOuts_ = trips_ * static_cast<double>(loop_.invocations) / static_cast<double>(chunk);
    return fmt::format(" schedule({}dynamic{})", needsOrder ? "monotonic: " : "",
                       chunk > 1 ? fmt::format(", {}", chunk) : "");
  }

  /// How far the counter goes, as an expression.
  [[nodiscard]] std::optional<std::string> distance(bool ascends) const {
    const auto from = site_.source.operand(ascends ? *site_.start : *site_.bound);
    const auto to = site_.source.operand(ascends ? *site_.bound : *site_.start);
    if (!from || !to || !site_.isInvariant(*site_.start) || site_.loop.children[1].has(kInMacro) ||
        site_.loop.children[0].has(kInMacro))
      return std::nullopt;
    return *from == "0" ? *to : *to + " - " + *from;
  }

  std::string ifClause() {
    constexpr double kVaried = 1.5;
    const auto longest = static_cast<double>(loop_.longestInvocation);
    const double least = std::ceil(2 * machine_.forkJoin / iterationLength());
    const auto counter = std::ranges::find(loop_.inductions, true, &Induction::controlsLoop);
    if (site_.bound == nullptr || counter == loop_.inductions.end() || counter->step.empty() ||
        longest < kVaried * trips_ || least < 3 || least > longest)
      return "";
    const double step = std::stod(counter->step);
    const std::optional<std::string> length = distance(step > 0);
    if (!length) return "";
    forks_ = std::min(forks_, 2 * static_cast<double>(loop_.iterations) / longest);
    trips_ = std::max(trips_, longest / 2);
    return fmt::format(" if({} >= {:.0f})", *length, least * std::abs(step));
  }

  [[nodiscard]] double time() const {
    const double cores = machine_.cores;
    const auto iterations = static_cast<double>(loop_.iterations);
    const double trips = std::max(1.0, std::round(trips_));
    double shared =
        work() * std::ceil(trips / cores) / trips + handOuts_ * machine_.signal / (2 * cores);
    if (isOrdered())
      shared =
          std::max(shared + iterations * machine_.synchronise / cores,
                   work() * orderedShare_ + iterations * (machine_.signal + machine_.synchronise));
    const double serialised = (static_cast<double>(loop_.invocations) - forks_) * kSerialisedShare;
    return shared + draft_.serialInstructions + (forks_ + serialised) * machine_.forkJoin +
           static_cast<double>(loop_.invocations * draft_.combinedBytes) * cores / sizeof(double);
  }

  Workshop& workshop_;
  const Machine& machine_;
  const LoopFinding& loop_;
  LoopSite site_;
  LoopDraft draft_;
  double trips_;        ///< That the threads share in a typical invocation.
  double forks_;        ///< The invocations that start threads.
  double handOuts_ = 0; ///< Of chunks, by a dynamic schedule.
  double orderedShare_ = 0;
};

} // namespace

Refusal blockedLoop(const Findings& findings, const LoopFinding& loop) {
  Explanation words = explain(findings, loop);
  if (words.remedies.empty() && !words.blockers.empty())
    words.remedies.emplace_back(words.blockers.front().cause->remedy);
  std::string text = fmt::format("the loop is `{}`. {} {}", nameOf(loop.verdict), words.reason,
                                 fmt::join(words.remedies, " "));
  text.erase(text.find_last_not_of(". ") + 1);
  return Refusal("{}", text);
}

Change changeForLoop(Workshop& workshop, const LoopFinding& loop) {
  if (runsInParallel(loop.verdict)) return LoopWriter(workshop, loop).write();
  std::optional<Change> change;
  try {
    if (loop.verdict != Verdict::Unknown && loop.canonical)
      change = LoopWriter(workshop, loop).write();
  } catch (const Refusal&) {
    // What blocks the loop says more than why `ordered` or scratch space does not help.
  }
  if (!change) throw blockedLoop(workshop.findings, loop);
  if (!change->poison.empty() && !workshop.triesChanges)
    throw Refusal("{}. `dp-hybrid verify` tries that", blockedLoop(workshop.findings, loop).what());
  return std::move(*change);
}

} // namespace dp::patch
