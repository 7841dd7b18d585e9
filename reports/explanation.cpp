#include "reports/explanation.h"

#include "reports/advice.h"
#include "reports/phrases.h"
#include "reports/speculation_words.h"

#include <fmt/format.h>

#include <algorithm>

namespace dp {
namespace {

constexpr std::size_t kMostNames = 3;
constexpr std::size_t kMostObstacles = 2;

std::string_view headlineOf(const LoopFinding& loop) {
  if (loop.speculation.candidate) return "is sequential, but could run speculatively";
  switch (loop.verdict) {
  case Verdict::Sequential: return "must run in order";
  case Verdict::Unknown: return "cannot be judged yet";
  case Verdict::NeedsRenaming: return "could run in parallel with separate storage";
  case Verdict::Reduction: return "can run in parallel as a reduction";
  case Verdict::Parallel: break;
  }
  return "can run in parallel";
}

std::string whyParallel(const LoopFinding& loop) {
  std::vector<std::string> reduced;
  reduced.reserve(loop.reductions.size());
  for (const Reduction& each : loop.reductions)
    reduced.push_back(fmt::format("`{}` (with `{}`)", each.variable, nameOf(each.op)));
  std::vector<std::string> copied(loop.privates.size());
  std::ranges::transform(loop.privates, copied.begin(), &PrivateVariable::variable);

  std::string text = "Its iterations are independent";
  if (!reduced.empty()) text += " but for accumulating " + listed(reduced, kMostNames);
  if (!copied.empty()) text += ", once each thread has its own " + codeList(copied, kMostNames);
  return text + ".";
}

/// Names only the blockers that decide the verdict.
std::string whyBlocked(Verdict verdict, const std::vector<Blocker>& blockers) {
  std::vector<std::string> variables;
  std::vector<std::string> clauses;
  for (const Blocker& blocker : blockers) {
    if (blocker.cause->verdict != verdict) continue;
    if (!blocker.dependences.empty())
      variables.push_back(code(blocker.subject));
    else if (clauses.size() < kMostObstacles)
      clauses.push_back(blocker.sentence);
  }
  if (!variables.empty()) {
    const std::string names = listed(variables, kMostNames);
    clauses.insert(clauses.begin(),
                   verdict == Verdict::Sequential
                       ? "iterations read what earlier ones wrote to " + names
                       : "no value passes between iterations, but they reuse " + names);
  }
  if (clauses.empty()) return "No cause was recorded.";
  return capitalised(fmt::format("{}.", fmt::join(clauses, "; ")));
}

std::string howVerdictsVary(const Findings& findings, const LoopFinding& loop) {
  std::vector<std::string> others;
  for (const auto& [run, verdict] : loop.verdictsOfRuns) {
    const std::string& label = findings.runs[run].label;
    if (verdict != loop.verdict)
      others.push_back(fmt::format("run {}{} gives `{}`", run + 1,
                                   label.empty() ? "" : " (" + label + ")", nameOf(verdict)));
  }
  return fmt::format("The verdict depends on the input. By itself, {}.",
                     listed(others, kMostNames));
}

std::vector<std::string> caveatsOf(const Findings& findings, const LoopFinding& loop) {
  std::vector<std::string> caveats;
  if (loop.stability == Stability::Varies) caveats.push_back(howVerdictsVary(findings, loop));
  if (loop.proved || loop.verdict == Verdict::Sequential || loop.verdict == Verdict::Unknown)
    return caveats;
  caveats.emplace_back(kOnlyTheseInputs);
  if (!loop.linesNeverRun.empty())
    caveats.push_back(
        fmt::format("In the body, {} never ran, so the verdict does not cover that code.",
                    lineList(loop.linesNeverRun)));
  if (!std::ranges::all_of(findings.runs, &RunSummary::complete))
    caveats.emplace_back("A run was incomplete, so a dependence may have been missed.");
  return caveats;
}

std::string whyUnproved(const LoopFinding& loop) {
  const LoopProof& proof = loop.proof;
  if (loop.proved || proof.hindrance == Hindrance::None) return "";
  const std::string subject = proof.subject.empty() ? "" : code(proof.subject);
  const auto reasons = std::to_array<std::string>(
      {"", "a guard of its proof failed at run time, or `--no-static` was given",
       "it is too large for a proof", "a variable in memory begins or ends its life in it",
       "the data decide whether an access happens",
       fmt::format("an address {}is not affine in the loop's counters",
                   subject.empty() ? "" : "of " + subject + " "),
       "a bound or step is not affine",
       subject.empty() ? "it does more than plain reads and writes" : "it calls " + subject,
       "it, or a loop in it, is not counted or has another way out"});
  const bool elsewhere = proof.where.line != 0 && proof.where != loop.where;
  return fmt::format("No proof covers it, because {}{}.",
                     reasons.at(static_cast<std::size_t>(proof.hindrance)),
                     elsewhere ? " (" + place(proof.where) + ")" : "");
}

std::vector<std::string> remediesOf(const Findings& findings, const LoopFinding& loop) {
  std::vector<std::string> remedies;
  if (const NearMiss* miss = nearMissOf(findings, loop))
    for (const RemedyWords& remedy : remediesFor(*miss))
      remedies.push_back(fmt::format("{}: {}", remedy.label, remedy.advice));
  return remedies;
}

std::string_view evidenceOf(const LoopFinding& loop) {
  if (loop.verdict == Verdict::Unknown) return "unknown";
  return loop.proved ? "proved" : "observed";
}

std::string incompleteWarning(const Findings& findings) {
  const auto incomplete = std::ranges::count(findings.runs, false, &RunSummary::complete);
  if (incomplete == 0) return "";
  return fmt::format(
      "{} incomplete (killed, crashed or lost events), so dependences may be missing.",
      findings.runs.size() == 1 ? "The run is"
                                : fmt::format("{} of {} runs {}", incomplete, findings.runs.size(),
                                              incomplete == 1 ? "is" : "are"));
}

std::string focusWarning(const Findings& findings) {
  const auto focused =
      std::ranges::find_if(findings.runs, [](const RunSummary& run) { return !run.focus.empty(); });
  if (focused == findings.runs.end()) return "";
  return fmt::format("The build has a focus, {}. The rest was not profiled, so shares and "
                     "speed-ups are of the profiled part alone.",
                     code(focused->focus));
}

} // namespace

Explanation explain(const Findings& findings, const LoopFinding& loop) {
  std::vector<Blocker> blockers = blockersOf(loop);
  const Opportunity* opportunity = opportunityIn(findings, loop);
  return {.evidence = evidenceOf(loop),
          .headline = headlineOf(loop),
          .reason =
              runsInParallel(loop.verdict) ? whyParallel(loop) : whyBlocked(loop.verdict, blockers),
          .gain = opportunity != nullptr ? gainOf(findings, *opportunity) : "",
          .caveats = caveatsOf(findings, loop),
          .whyUnproved = whyUnproved(loop),
          .speculation = describeStrategy(loop),
          .remedies = remediesOf(findings, loop),
          .blockers = std::move(blockers),
          .suggestion = suggest(loop)};
}

std::string runWarning(const Findings& findings) {
  const std::string focus = focusWarning(findings);
  const std::string incomplete = incompleteWarning(findings);
  return focus + (focus.empty() || incomplete.empty() ? "" : " ") + incomplete;
}

std::string_view emptyAdvice(const Findings& findings) {
  if (!findings.loops.empty()) return "";
  if (findings.runs.empty()) return "No run is stored yet. Try `dp-hybrid run -- ./PROGRAM`.";
  return "No instrumented loop ran. Try an input that does real work, and check that "
         "`dp-hybrid build` compiled the code that does it.";
}

} // namespace dp
