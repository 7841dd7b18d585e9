#include "speculation/ranking.h"

#include "model/loop_sample.h"
#include "speculation/machine.h"
#include "speculation/nest_overlap.h"

#include <algorithm>

namespace dp {
namespace {

/// What would save less of the program's time is left out.
constexpr double kLeastShareSaved = 0.001;
constexpr double kMostly = 0.5;
/// In the order of Effort. Of two nested opportunities, the easier one wins unless it gains far
/// less.
constexpr std::array kWeightOfEffort{1.0, 0.8, 0.5};

double tripsOf(const LoopFinding& loop) {
  return static_cast<double>(loop.iterations) / static_cast<double>(loop.invocations);
}

bool hasIndependentIterations(const LoopFinding& loop) {
  return loop.verdict >= Verdict::NeedsRenaming;
}

/// The models know how uneven the iterations are, but leave out cold loops.
double speedUpOf(const LoopFinding& loop, unsigned cores) {
  const std::vector<Prediction>& predictions = loop.speculation.predictions;
  const auto modelled = std::ranges::lower_bound(predictions, cores, {}, &Prediction::cores);
  if (modelled != predictions.end() && loop.verdict != Verdict::NeedsRenaming)
    return std::clamp<double>(modelled->loop, 1, cores);
  if (!hasIndependentIterations(loop)) return 1;
  const double overhead = kForkJoinInstructions * static_cast<double>(loop.invocations) /
                          static_cast<double>(loop.instructions);
  return std::max(1.0, 1 / (1 / std::min<double>(cores, tripsOf(loop)) + overhead));
}

Effort effortOf(const LoopFinding& loop) {
  if (!hasIndependentIterations(loop)) return Effort::High;
  const bool onlyClauses = std::ranges::all_of(loop.reductions, [](const Reduction& reduction) {
    return reduction.form == ReductionForm::Clause;
  });
  return runsInParallel(loop.verdict) && loop.canonical && onlyClauses ? Effort::Low
                                                                       : Effort::Medium;
}

double selfParallelismOf(const LoopFinding& loop) {
  if (hasIndependentIterations(loop)) return tripsOf(loop);
  const std::vector<Prediction>& predictions = loop.speculation.predictions;
  return predictions.empty() ? 1 : std::max(1.0, predictions.back().limit);
}

double gainOf(double coverage, double speedUp) { return coverage * (1 - 1 / speedUp); }

double merit(double gain, Effort effort) {
  return gain * kWeightOfEffort.at(static_cast<std::size_t>(effort));
}

/// An opportunity, with its place in the nest.
struct Placed {
  Opportunity opportunity;
  Location place;
  std::map<Location, double> inside;

  [[nodiscard]] double shareInside(const Placed& outer) const {
    const auto found = outer.inside.find(place);
    return found == outer.inside.end() ? 0 : found->second;
  }
  /// The share of its time that the other covers too, from within or from around it.
  [[nodiscard]] double shareUnder(const Placed& other) const {
    return std::max(shareInside(other),
                    other.shareInside(*this) * other.opportunity.coverage / opportunity.coverage);
  }
};

struct Choice {
  const Placed* placed;
  double fresh; ///< The share of its time that no earlier choice covers.
};

/// Takes, in their order, the eligible ones that lie mostly outside those taken before.
std::vector<Choice> chooseDisjoint(const std::vector<Placed>& all, auto isEligible) {
  std::vector<Choice> taken;
  for (const Placed& one : all) {
    double fresh = 1;
    for (const Choice& choice : taken) fresh -= one.shareUnder(*choice.placed);
    if (fresh > kMostly && isEligible(one)) taken.push_back({&one, fresh});
  }
  return taken;
}

bool isOutdone(const Placed& outer, const std::vector<Placed>& all) {
  double sum = 0;
  for (const auto& [inner, fresh] : chooseDisjoint(all, [&](const Placed& one) {
         return one.shareInside(outer) > kMostly && outer.shareInside(one) == 0;
       }))
    sum += fresh * inner->shareInside(outer) *
           merit(inner->opportunity.gain, inner->opportunity.effort);
  return sum > merit(outer.opportunity.gain, outer.opportunity.effort);
}

class Ranker {
public:
  explicit Ranker(Findings& findings) : findings_(findings), ranking_(findings.ranking) {
    ranking_.cores = namedMachines().front().cores;
  }

  void rank() {
    sortLoops();
    collect();
    std::ranges::stable_sort(ranking_.opportunities, std::greater(),
                             [](const Opportunity& one) { return merit(one.gain, one.effort); });
    separateAlternatives();
  }

private:
  [[nodiscard]] static bool isLoop(const Opportunity& one) {
    return one.kind <= OpportunityKind::Speculation;
  }
  [[nodiscard]] const Location& placeOf(const Opportunity& one) const {
    return isLoop(one) ? findings_.loops[one.subject].where : findings_.regions[one.subject].where;
  }
  [[nodiscard]] double speedUpOn(unsigned cores, const Opportunity& one) const {
    if (isLoop(one)) return speedUpOf(findings_.loops[one.subject], cores);
    const Region& region = findings_.regions[one.subject];
    const bool piped = one.kind == OpportunityKind::Pipeline && region.pipeline;
    return std::min<double>(cores, piped ? region.pipeline->speedUp : region.speedUp);
  }

  void sortLoops() {
    for (LoopFinding& loop : findings_.loops) {
      loop.effort = effortOf(loop);
      loop.selfParallelism = selfParallelismOf(loop);
    }
    std::ranges::stable_sort(findings_.loops, std::greater(), [&](const LoopFinding& loop) {
      return std::pair(merit(gainOf(loop.coverage, speedUpOf(loop, ranking_.cores)), loop.effort),
                       loop.coverage);
    });
  }

  void add(Opportunity one) {
    one.speedUp = speedUpOn(ranking_.cores, one);
    one.gain = gainOf(one.coverage, one.speedUp);
    if (one.speedUp >= kLeastSpeedUp && one.gain >= kLeastShareSaved)
      ranking_.opportunities.push_back(one);
  }

  void collect() {
    using enum OpportunityKind;
    for (std::size_t index = 0; const LoopFinding& loop : findings_.loops)
      add({hasIndependentIterations(loop) ? Loop : Speculation, index++, loop.effort,
           loop.coverage});
    for (std::size_t index = 0; const Region& region : findings_.regions) {
      const bool rewritten = region.recursion || !region.renamings.empty();
      add({Tasks, index, rewritten ? Effort::Medium : Effort::Low, region.coverage});
      if (region.pipeline) add({Pipeline, index, Effort::High, region.coverage});
      ++index;
    }
  }

  /// Takes the best first, but for one that those inside it outdo together. One that is not taken
  /// is an alternative to the taken one that it overlaps most.
  void separateAlternatives() {
    const NestOverlap nest(findings_.nest);
    std::vector<Placed> all;
    for (const Opportunity& one : ranking_.opportunities) {
      all.push_back({one, placeOf(one), nest.sharesInside(placeOf(one))});
      all.back().inside[placeOf(one)] = 1;
    }
    const std::vector<Choice> taken =
        chooseDisjoint(all, [&](const Placed& one) { return !isOutdone(one, all); });

    ranking_.opportunities.clear();
    for (const Choice& choice : taken) ranking_.opportunities.push_back(choice.placed->opportunity);
    for (const Placed& one : all) {
      if (std::ranges::count(taken, &one, &Choice::placed) > 0) continue;
      const auto nearest = std::ranges::max_element(
          taken, {}, [&](const Choice& choice) { return one.shareUnder(*choice.placed); });
      ranking_.opportunities.emplace_back(one.opportunity).alternativeTo = nearest - taken.begin();
    }
    predictProgram(taken);
  }

  void predictProgram(const std::vector<Choice>& taken) {
    for (unsigned cores = 2; cores <= kMaxCores; cores *= 2) {
      double time = 1;
      for (const auto& [one, fresh] : taken)
        time -= fresh * gainOf(one->opportunity.coverage, speedUpOn(cores, one->opportunity));
      ranking_.program.push_back({cores, 1 / std::max(time, 1.0 / cores)});
    }
  }

  Findings& findings_;
  Ranking& ranking_;
};

} // namespace

void rankFindings(Findings& findings) { Ranker(findings).rank(); }

} // namespace dp
