#include "speculation/ranking.h"

#include "model/loop_sample.h"
#include "speculation/disjoint_choice.h"
#include "speculation/loop_model.h"
#include "speculation/machine.h"

#include <algorithm>
#include <utility>

namespace dp {
namespace {

/// What would save less of the program's time is left out.
constexpr double kLeastShareSaved = 0.001;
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
  return std::max(1.0, dp::speedUpOf(loop, 1 / std::min<double>(cores, tripsOf(loop)),
                                     namedMachines().front()));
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

  /// One that is not taken is an alternative to the taken one that it overlaps most.
  void separateAlternatives() {
    const NestOverlap nest(findings_.nest);
    const std::vector<Opportunity> all = std::exchange(ranking_.opportunities, {});
    std::vector<Contender> contenders;
    for (const Opportunity& one : all)
      contenders.emplace_back(nest, placeOf(one), one.coverage, merit(one.gain, one.effort));
    const std::vector<Choice> taken = chooseDisjoint(contenders);

    for (const Choice& choice : taken) ranking_.opportunities.push_back(all[choice.index]);
    for (std::size_t index = 0; index < all.size(); ++index) {
      if (std::ranges::count(taken, index, &Choice::index) > 0) continue;
      const auto nearest = std::ranges::max_element(taken, {}, [&](const Choice& choice) {
        return contenders[index].shareUnder(contenders[choice.index]);
      });
      ranking_.opportunities.emplace_back(all[index]).alternativeTo = nearest - taken.begin();
    }
    predictProgram(all, taken);
  }

  void predictProgram(const std::vector<Opportunity>& all, const std::vector<Choice>& taken) {
    for (unsigned cores = 2; cores <= kMaxCores; cores *= 2) {
      double time = 1;
      for (const auto& [index, fresh] : taken)
        time -= fresh * gainOf(all[index].coverage, speedUpOn(cores, all[index]));
      ranking_.program.push_back({cores, 1 / std::max(time, 1.0 / cores)});
    }
  }

  Findings& findings_;
  Ranking& ranking_;
};

} // namespace

void rankFindings(Findings& findings) { Ranker(findings).rank(); }

} // namespace dp
