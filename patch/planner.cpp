#include "patch/planner.h"

#include "patch/loop_change.h"
#include "patch/task_change.h"
#include "reports/phrases.h"
#include "speculation/disjoint_choice.h"

#include <algorithm>

namespace dp::patch {
namespace {

/// What saves less of the program's time is not worth a line of the diff.
constexpr double kLeastGain = 0.002;
/// Nor is what gains less than this, since the prediction may be out by as much.
constexpr double kSureSpeedUp = 1.15;
/// Unasked, only a finding with this share of the work is explained.
constexpr double kNotableCoverage = 0.1;
constexpr std::size_t kMostExplained = 5;

bool anyMeet(const std::vector<Stretch>& some, const std::vector<Stretch>& others) {
  return std::ranges::any_of(some, [&](const Stretch& one) {
    return std::ranges::any_of(others, [&](const Stretch& other) { return one.meets(other); });
  });
}

} // namespace

Planner::Planner(Workshop workshop)
    : workshop_(std::move(workshop)), nest_(workshop_.findings.nest) {}

bool Planner::isWanted(const Change& change) const {
  return requested_ || (change.speedUp >= kSureSpeedUp && change.gain() >= kLeastGain);
}

void Planner::offer(const Location& where, double coverage, const std::function<Change()>& make) {
  try {
    if (Change change = make(); isWanted(change)) offers_.push_back(std::move(change));
  } catch (const Refusal& refusal) {
    refused_.push_back({where, coverage, refusal.what()});
  }
}

void Planner::request(const LoopFinding& loop) {
  offer(loop.where, loop.coverage, [&] {
    Change change = changeForLoop(workshop_, loop);
    if (!isWanted(change) && !change.plain) throw blockedLoop(workshop_.findings, loop);
    if (!isWanted(change) && !change.guarded.empty())
      throw Refusal("its updates would have to take turns, which costs more than the threads gain. "
                    "Update an array of constant size that the loop names, or one for each thread");
    return change;
  });
}

void Planner::request(const Region& region) {
  offer(region.where, region.coverage, [&] { return changeForTasks(workshop_, region); });
}

void Planner::considerAll() {
  requested_ = false;
  for (const LoopFinding& loop : workshop_.findings.loops)
    if (loop.coverage >= kLeastGain && loop.longestInvocation > 1 &&
        static_cast<double>(loop.instructions) >
            workshop_.machine.forkJoin * static_cast<double>(loop.invocations) / 2)
      request(loop);
  for (const Region& region : workshop_.findings.regions)
    if (region.coverage >= kLeastGain && !region.trivial) request(region);
}

void Planner::withdraw(const Change& change, std::string reason) {
  refused_.push_back({change.where, change.coverage, std::move(reason)});
  std::erase_if(offers_, [&](const Change& offered) { return offered.edits == change.edits; });
}

double Planner::shareInside(const Location& inner, const Location& outer) const {
  return inner == outer ? 1 : nest_.sharesInside(outer)[inner];
}

bool Planner::clash(const Change& one, const Change& other) const {
  const auto spoils = [&](const Change& outer, const Change& inner) {
    return anyMeet(outer.guarded, inner.stretches) ||
           (inner.copiesSharedData && shareInside(inner.where, outer.where) > 0);
  };
  return anyMeet(one.stretches, other.stretches) || spoils(one, other) || spoils(other, one);
}

Changes Planner::bestDisjoint() const {
  // A plain loop is the easier change, and gains from more cores.
  const auto merit = [](const Change& change) {
    constexpr double kWeightOfOthers = 0.9;
    return change.gain() * (change.plain ? 1 : kWeightOfOthers);
  };
  Changes offers = offers_;
  std::ranges::stable_sort(offers, std::greater(), merit);
  std::vector<Contender> contenders;
  for (const Change& change : offers)
    contenders.emplace_back(nest_, change.where, change.coverage, merit(change));
  Changes best;
  for (const auto [index, fresh] : chooseDisjoint(contenders))
    best.emplace_back(std::move(offers[index])).coverage *= fresh;
  return best;
}

bool Planner::isWorthTelling(const LeftAlone& entry, const Changes& changes) const {
  double untouched = entry.coverage;
  for (const Change& change : changes)
    untouched -= std::max(change.coverage * shareInside(change.where, entry.where),
                          entry.coverage * shareInside(entry.where, change.where));
  return untouched >= kNotableCoverage;
}

Plan Planner::plan() const {
  Plan plan{.leftAlone = refused_};
  for (const Change& change : requested_ ? offers_ : bestDisjoint()) {
    const auto other = std::ranges::find_if(
        plan.changes, [&](const Change& taken) { return clash(taken, change); });
    if (other == plan.changes.end())
      plan.changes.push_back(change);
    else if (other->where != change.where)
      plan.leftAlone.push_back({change.where, change.coverage,
                                fmt::format("it nests with the change at {}. Choose one of the two",
                                            place(other->where))});
  }
  std::ranges::sort(plan.changes, {}, &Change::where);
  std::ranges::stable_sort(plan.leftAlone, std::greater(), &LeftAlone::coverage);
  if (requested_) return plan;
  std::erase_if(plan.leftAlone, [&](const LeftAlone& entry) {
    return entry.coverage < kNotableCoverage || !isWorthTelling(entry, plan.changes);
  });
  plan.leftAlone.resize(std::min(plan.leftAlone.size(), kMostExplained));
  return plan;
}

} // namespace dp::patch
