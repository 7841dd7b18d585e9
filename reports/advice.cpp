#include "reports/advice.h"

#include "reports/explanation.h"
#include "reports/phrases.h"
#include "reports/region_words.h"
#include "reports/speculation_words.h"

#include <fmt/format.h>

#include <algorithm>

namespace dp {
namespace {

/// In the order of Remedy.
constexpr auto kRemedies = std::to_array<std::string_view>({
    "give each iteration or thread its own copy of this scratch space.",
    "keep a partial result for each thread, and combine them after the loop.",
    "use `rand_r` or the like, with a seed for each task.",
    "collect each iteration's output in a buffer, and write the buffers in order.",
    "read the input in order, ahead of the work, and hand out pieces of it.",
    "cut the work into independent pieces, each with its own copy of this state.",
    "count the iterations beforehand, or set a flag where the loop would end early.",
});

std::string loopTitle(const LoopFinding& loop, OpportunityKind kind) {
  std::string_view order = "Run the loop in `{}` in parallel";
  if (kind == OpportunityKind::Speculation)
    order = loop.speculation.strategy == Strategy::Doacross
                ? "Overlap the iterations of the loop in `{}`"
                : "Speculate on the loop in `{}`";
  else if (loop.verdict == Verdict::Reduction)
    order = "Run the loop in `{}` as a parallel reduction";
  else if (loop.verdict == Verdict::NeedsRenaming)
    order = "Separate the storage of the loop in `{}`, then run it in parallel";
  return fmt::format(fmt::runtime(order), loop.function);
}

Advice loopAdvice(const Findings& findings, const Opportunity& opportunity) {
  const LoopFinding& loop = findings.loops[opportunity.subject];
  const Explanation words = explain(findings, loop);
  Advice advice{.where = loop.where,
                .function = loop.function,
                .title = loopTitle(loop, opportunity.kind),
                .reason = words.reason,
                .evidence = words.evidence,
                .caveats = words.caveats};
  if (words.suggestion) {
    advice.steps = words.suggestion->rewrites;
    advice.pragma = words.suggestion->pragma;
  } else if (opportunity.kind == OpportunityKind::Speculation) {
    // The first sentence gives the gain again.
    if (!words.speculation.empty())
      advice.steps.assign(words.speculation.begin() + 1, words.speculation.end());
    advice.caveats.push_back(modelCaveat(loop.speculation));
    advice.evidence = "modelled";
  } else if (!words.blockers.empty()) {
    advice.steps = {std::string(words.blockers.front().cause->remedy)};
  }
  return advice;
}

Advice regionAdvice(const Findings& findings, const Opportunity& opportunity) {
  const Region& region = findings.regions[opportunity.subject];
  RegionWords words = opportunity.kind == OpportunityKind::Pipeline && region.pipeline
                          ? describePipeline(region, *region.pipeline)
                          : describeTasks(region);
  return {.where = region.where,
          .function = region.function,
          .title = std::move(words.title),
          .reason = std::move(words.reason),
          .steps = std::move(words.steps),
          .evidence = "observed",
          .caveats = {std::string(kOnlyTheseInputs)}};
}

} // namespace

double programSpeedUp(const Opportunity& opportunity) { return 1 / (1 - opportunity.gain); }

std::string gainOf(const Findings& findings, const Opportunity& opportunity) {
  return fmt::format("It does {} of the work, and would run {} as fast on {} cores. That saves {} "
                     "of the program's time.",
                     percent(opportunity.coverage), times(opportunity.speedUp),
                     findings.ranking.cores, percent(opportunity.gain));
}

Advice adviceFor(const Findings& findings, const Opportunity& opportunity) {
  Advice advice = concernsLoop(opportunity) ? loopAdvice(findings, opportunity)
                                            : regionAdvice(findings, opportunity);
  advice.gain = gainOf(findings, opportunity);
  return advice;
}

const Opportunity* opportunityIn(const Findings& findings, const LoopFinding& loop) {
  for (const Opportunity& opportunity : findings.ranking.opportunities)
    if (opportunity.kind == OpportunityKind::Loop && &findings.loops[opportunity.subject] == &loop)
      return &opportunity;
  return nullptr;
}

const NearMiss* nearMissOf(const Findings& findings, const LoopFinding& loop) {
  for (const NearMiss& miss : findings.nearMisses)
    if (&findings.loops[miss.loop] == &loop) return &miss;
  return nullptr;
}

const Region* bodyOf(const Findings& findings, const LoopFinding& loop) {
  for (const Region& region : findings.regions)
    if (region.isLoopBody && region.where == loop.where) return &region;
  return nullptr;
}

std::string groupLabel(const BlockerGroup& group) {
  if (group.name.empty()) return "the loop's form";
  if (!group.isStruct) return code(group.name);
  return fmt::format("the `{}` ({})", group.name, counted(group.variables.size(), "variable"));
}

std::vector<RemedyWords> remediesFor(const NearMiss& miss) {
  std::vector<RemedyWords> remedies;
  for (const BlockerGroup& first : miss.groups) {
    const std::string_view advice = kRemedies.at(static_cast<std::size_t>(first.remedy));
    if (std::ranges::count(remedies, advice, &RemedyWords::advice) > 0) continue;
    std::vector<std::string> labels;
    std::vector<std::string> variables;
    for (const BlockerGroup& group : miss.groups) {
      if (group.remedy != first.remedy) continue;
      labels.push_back(groupLabel(group));
      std::ranges::copy(group.variables, std::back_inserter(variables));
    }
    remedies.push_back({capitalised(listed(labels)), advice, std::move(variables)});
  }
  return remedies;
}

} // namespace dp
