// A loop may run in parallel if the CU graph has no edge that it carries. An edge is excused if it
// runs through an induction, joins the updates of a reduction, or runs through a variable that a
// clause can privatise. The edges that remain, and the loop's obstacles, give the verdict.
#include "parallel-analysis/loop_rules.h"

#include <algorithm>

namespace dp {
namespace {

using Edges = std::vector<const ObservedDependence*>;

bool has(const NamedStorage& storage, unsigned evidence) {
  return (storage.evidence & evidence) != 0;
}

bool isKind(const ObservedDependence* edge, DependenceKind kind) { return edge->kind == kind; }

/// The body may lend a counter to callees that only read it. Other threads may do more.
bool isCounter(const NamedStorage& storage) {
  return storage.counter && !has(storage, kOutOfReach) &&
         !(has(storage, kThroughPointer) && has(storage, kUnseenReaders));
}

bool canBePrivate(const NamedStorage& storage, const Edges& edges) {
  if (has(storage, kCarriesFlow | kEarlierValueRead | kOutOfReach)) return false;
  if (!storage.aggregate) return true;
  // A copy for each thread would also excuse `a[i] = a[i+1]` or a scatter whose result happened
  // to go unread. But those arrays are data, and only scratch space is worth a clause.
  const bool readBack = std::ranges::any_of(
      edges, [](const ObservedDependence* edge) { return isKind(edge, DependenceKind::War); });
  return std::ranges::none_of(edges, &ObservedDependence::overwritesInput) &&
         (readBack || has(storage, kFinalValueRead));
}

class LoopJudge {
public:
  LoopJudge(const LoopProfile& loop, std::uint64_t programInstructions)
      : loop_(loop),
        finding_{.where = loop.where,
                 .lastLine = loop.lastLine,
                 .function = loop.function,
                 .proved = loop.iterations > 0 && loop.proof.iterations == loop.iterations,
                 .proof = loop.proof,
                 .canonical = loop.canonical,
                 .invocations = loop.invocations,
                 .iterations = loop.iterations,
                 .instructions = loop.instructions,
                 .coverage = share(loop.instructions, programInstructions),
                 .obstacles = {loop.obstacles.begin(), loop.obstacles.end()}} {}

  LoopFinding judge() {
    for (const ScalarFacts& scalar : loop_.scalars) addScalar(scalar);
    std::map<std::string_view, Edges> byStorage;
    for (const ObservedDependence& dependence : loop_.dependences)
      byStorage[dependence.storage].push_back(&dependence);
    for (const auto& [name, edges] : byStorage) judgeStorage(std::string(name), edges);

    if (loop_.longestInvocation < 2)
      finding_.obstacles.push_back({ObstacleKind::TooFewIterations, {}, loop_.where});
    std::ranges::set_difference(loop_.lines, loop_.linesRun,
                                std::back_inserter(finding_.linesNeverRun));
    std::ranges::stable_sort(finding_.dependences, {}, [](const Dependence& dependence) {
      return std::pair(dependence.kind != DependenceKind::Raw, -dependence.frequency);
    });
    finding_.verdict = verdict();
    return std::move(finding_);
  }

private:
  static double share(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : std::min(1.0, static_cast<double>(part) / static_cast<double>(whole));
  }

  /// The instances of a template may step it differently.
  void addInduction(const ScalarFacts& scalar) {
    auto& all = finding_.inductions;
    auto induction = std::ranges::find(all, scalar.name, &Induction::variable);
    if (induction == all.end()) induction = all.insert(induction, {scalar.name, scalar.step});
    if (induction->step != scalar.step) induction->step.clear();
    induction->controlsLoop |= scalar.controlsLoop;
    induction->readAfterLoop |= scalar.readAfterLoop;
  }

  void addScalar(const ScalarFacts& scalar) {
    if (scalar.role == Role::Induction)
      addInduction(scalar);
    else if (scalar.role == Role::Reduction)
      finding_.reductions.push_back(
          {scalar.name, scalar.op,
           scalar.name.find('.') == std::string::npos && !scalar.enumeration
               ? ReductionForm::Clause
               : ReductionForm::Local});
    else
      finding_.privates.push_back(
          {scalar.name, scalar.role == Role::Private ? Clause::Private : Clause::LastPrivate});
  }

  void judgeStorage(const std::string& name, const Edges& edges) {
    const auto named = loop_.storage.find(name);
    const NamedStorage* storage = named == loop_.storage.end() ? nullptr : &named->second;
    const bool byNameAlone = storage != nullptr && !has(*storage, kThroughPointer | kOutOfReach);
    if (storage != nullptr && isCounter(*storage)) return addScalar(storage->induction);
    // A minimum that never changed twice could be private too, but only for these inputs.
    const bool onlyUpdated = std::ranges::none_of(
        edges, [](const ObservedDependence* edge) { return edge->update == Operator::None; });
    if (storage != nullptr && !onlyUpdated && canBePrivate(*storage, edges))
      return addPrivate(name, *storage);

    const bool whole = storage != nullptr && !storage->summedParts.empty();
    const bool declared = whole && byNameAlone && storage->soleUpdate == Operator::Add;
    for (const ObservedDependence* edge : edges) {
      if (edge->update == Operator::None || (whole && !declared))
        addDependence(loop_.overAllStorage(*edge));
      else if (declared)
        addReduction(name, *edge, ReductionForm::Declared).parts = storage->summedParts;
      else if (byNameAlone && storage->soleUpdate == edge->update)
        addReduction(edge->variable, *edge, ReductionForm::Clause);
      else
        addReduction(edge->variable, *edge,
                     edge->fixedAddress ? ReductionForm::Local : ReductionForm::Atomic);
    }
  }

  void addPrivate(const std::string& name, const NamedStorage& storage) {
    // Which clause is right depends on those reads.
    if (has(storage, kUnseenReaders))
      return finding_.obstacles.push_back({ObstacleKind::UnseenReaders, name, loop_.where});
    const bool copiedOut = has(storage, kFinalValueRead);
    // What is copied out but was not written must have been copied in.
    const bool copiedIn = has(storage, kReadsInput) || (copiedOut && has(storage, kMaySkipWrites));
    const auto add = [&](Clause clause) {
      finding_.privates.push_back({name, clause, has(storage, kLarge)});
    };
    if (copiedOut) add(Clause::LastPrivate);
    if (copiedIn) add(Clause::FirstPrivate);
    if (!copiedIn && !copiedOut) add(Clause::Private);
  }

  Reduction& addReduction(const std::string& variable, const ObservedDependence& edge,
                          ReductionForm form) {
    auto& all = finding_.reductions;
    auto reduction = std::ranges::find_if(all, [&](const Reduction& known) {
      return known.variable == variable && known.op == edge.update;
    });
    if (reduction == all.end()) reduction = all.insert(reduction, {variable, edge.update, form});
    reduction->form = std::max(reduction->form, form);
    std::set<Location> updates = edge.updates;
    updates.insert(reduction->updates.begin(), reduction->updates.end());
    reduction->updates.clear();
    std::ranges::unique_copy(updates, std::back_inserter(reduction->updates), {},
                             [](const Location& at) { return std::tie(at.file, at.line); });
    return *reduction;
  }

  void addDependence(const ObservedDependence& edge) {
    if (!reported_.emplace(edge.kind, edge.variable, edge.source, edge.sink).second) return;
    finding_.dependences.push_back({edge.kind,
                                    edge.variable,
                                    edge.source,
                                    edge.sink,
                                    share(edge.iterations, loop_.iterations),
                                    edge.minDistance,
                                    edge.maxDistance,
                                    {},
                                    edge.sourceHolder,
                                    edge.sinkHolder});
  }

  [[nodiscard]] Verdict verdict() const {
    const auto& dependences = finding_.dependences;
    const bool blocked = std::ranges::any_of(finding_.obstacles, [](const Obstacle& obstacle) {
      return obstacle.kind < ObstacleKind::UnknownCall;
    });
    if (blocked || (!dependences.empty() && dependences.front().kind == DependenceKind::Raw))
      return Verdict::Sequential;
    if (!finding_.obstacles.empty()) return Verdict::Unknown;
    if (!dependences.empty()) return Verdict::NeedsRenaming;
    return finding_.reductions.empty() ? Verdict::Parallel : Verdict::Reduction;
  }

  const LoopProfile& loop_;
  LoopFinding finding_;
  std::set<std::tuple<DependenceKind, std::string, Location, Location>> reported_;
};

} // namespace

std::vector<LoopFinding> judgeLoops(const Profile& profile) {
  std::vector<LoopFinding> findings;
  findings.reserve(profile.loops.size());
  for (const LoopProfile& loop : profile.loops)
    findings.push_back(LoopJudge(loop, profile.instructions).judge());
  return findings;
}

} // namespace dp
