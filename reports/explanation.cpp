#include "reports/explanation.h"

#include "reports/phrases.h"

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
  std::vector<std::string> copied;
  for (const PrivateVariable& each : loop.privates)
    if (std::ranges::count(copied, code(each.variable)) == 0) copied.push_back(code(each.variable));

  std::string text = "Its iterations are independent";
  if (!reduced.empty()) text += " but for accumulating " + listed(reduced, kMostNames);
  if (!copied.empty()) text += ", once each thread has its own " + listed(copied, kMostNames);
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
  std::string text = fmt::format("{}.", fmt::join(clauses, "; "));
  text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  return text;
}

std::vector<std::string> caveatsOf(const Findings& findings, const LoopFinding& loop) {
  if (loop.proved || loop.verdict == Verdict::Sequential || loop.verdict == Verdict::Unknown)
    return {};
  std::vector<std::string> caveats{std::string(kOnlyTheseInputs)};
  if (!loop.linesNeverRun.empty())
    caveats.push_back(
        fmt::format("In the body, {} never ran, so the verdict does not cover that code.",
                    lineList(loop.linesNeverRun)));
  if (!std::ranges::all_of(findings.runs, &RunSummary::complete))
    caveats.emplace_back("A run was incomplete, so a dependence may have been missed.");
  return caveats;
}

std::string whySpeculate(const Speculation& speculation) {
  if (!speculation.candidate) return "";
  return fmt::format(
      "Speculating would run it {:.1f} times as fast on {} modelled cores, with {} of "
      "its iterations aborted. {}",
      speculation.speedUp, speculation.cores, percent(speculation.abortRate),
      speculation.strategy == Strategy::Hybrid
          ? "Synchronise the frequent dependences, and speculate on the rare ones."
          : "Run iterations side by side, and redo any that conflict.");
}

std::string_view evidenceOf(const LoopFinding& loop) {
  if (loop.verdict == Verdict::Unknown) return "unknown";
  return loop.proved ? "proved" : "observed";
}

} // namespace

Explanation explain(const Findings& findings, const LoopFinding& loop) {
  std::vector<Blocker> blockers = blockersOf(loop);
  return {.evidence = evidenceOf(loop),
          .headline = headlineOf(loop),
          .reason =
              runsInParallel(loop.verdict) ? whyParallel(loop) : whyBlocked(loop.verdict, blockers),
          .caveats = caveatsOf(findings, loop),
          .speculation = whySpeculate(loop.speculation),
          .blockers = std::move(blockers),
          .suggestion = suggest(loop)};
}

std::string runWarning(const Findings& findings) {
  const auto incomplete = std::ranges::count(findings.runs, false, &RunSummary::complete);
  if (incomplete == 0) return "";
  return fmt::format(
      "{} incomplete (killed, crashed or lost events), so dependences may be missing.",
      findings.runs.size() == 1 ? "The run is"
                                : fmt::format("{} of {} runs {}", incomplete, findings.runs.size(),
                                              incomplete == 1 ? "is" : "are"));
}

std::string_view emptyAdvice(const Findings& findings) {
  if (!findings.loops.empty()) return "";
  if (findings.runs.empty()) return "No run is stored yet. Try `dp-hybrid run -- ./PROGRAM`.";
  return "No instrumented loop ran. Try an input that does real work, and check that "
         "`dp-hybrid build` compiled the code that does it.";
}

} // namespace dp
