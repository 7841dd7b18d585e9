// The summary after a run. Its sections have fixed heights, so that it fits 24 rows together
// with the line that the command adds.
#include "reports/explanation.h"
#include "reports/phrases.h"
#include "reports/terminal.h"

#include <fmt/format.h>

#include <algorithm>

namespace dp {
namespace {

constexpr std::size_t kMostLoops = 7;
constexpr std::size_t kMostCandidates = 2;
constexpr std::size_t kBlockedKept = 2; ///< Shown however many loops are parallel.
constexpr std::size_t kWidth = 100;
constexpr std::string_view kIndent = "          ";

using Loops = std::vector<const LoopFinding*>;

/// C++ function names can run to hundreds of characters.
std::string clipped(std::string_view text, std::size_t width) {
  if (text.size() <= width) return std::string(text);
  std::size_t end = width - 3;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return std::string(text.substr(0, end)) + "...";
}

/// A pragma is shown whole or not at all, and never without the fact that it needs a rewrite.
std::string advice(const LoopFinding& loop, const Suggestion& suggestion) {
  std::vector<std::string> notes;
  if (!suggestion.rewrites.empty())
    notes.push_back("after " + counted(suggestion.rewrites.size(), "rewrite"));
  if (!loop.proved && !loop.linesNeverRun.empty())
    notes.push_back(lineList(loop.linesNeverRun, 3) + " never ran");
  const bool fits = kIndent.size() + suggestion.pragma.size() <= kWidth;
  const std::string pragma = fits ? suggestion.pragma : "a pragma with many clauses";
  return notes.empty() ? pragma : fmt::format("{}  // {}", pragma, fmt::join(notes, "; "));
}

std::string obstruction(const LoopFinding& loop, const std::vector<Blocker>& blockers) {
  if (blockers.empty()) return "";
  std::vector<std::string> labels(blockers.size());
  std::ranges::transform(blockers, labels.begin(), &Blocker::label);
  const std::string rate =
      loop.speculation.candidate
          ? fmt::format("aborts {} of iterations: ", percent(loop.speculation.abortRate))
          : "blocked by: ";
  return clipped(rate + listed(labels, 3), kWidth - kIndent.size());
}

std::string renderRow(const Findings& findings, const LoopFinding& loop, TextStyle style) {
  const Explanation words = explain(findings, loop);
  return fmt::format(
      "  {:>6}  {} in {}: {}{}\n{}{}\n", percent(loop.coverage),
      paint(style, Ink::Bold, place(loop.where)), printable(clipped(loop.function, 32)),
      paint(style, inkOf(loop.verdict), nameOf(loop.verdict)),
      loop.verdict == Verdict::Unknown ? "" : fmt::format(", {}", words.evidence), kIndent,
      words.suggestion ? paint(style, Ink::Cyan, advice(loop, *words.suggestion))
                       : printable(obstruction(loop, words.blockers)));
}

} // namespace

std::string renderSummary(const Findings& findings, TextStyle style) {
  Loops parallel;
  Loops candidates;
  Loops blocked;
  for (const LoopFinding& loop : findings.loops) {
    Loops& rejected = loop.speculation.candidate ? candidates : blocked;
    (runsInParallel(loop.verdict) ? parallel : rejected).push_back(&loop);
  }
  std::ranges::stable_sort(blocked, std::greater{}, &LoopFinding::coverage);

  std::string text = renderHeading(findings, style);
  std::size_t room = kMostLoops;
  const auto addSection = [&](std::string_view title, const Loops& loops, std::size_t most) {
    const std::size_t shown = std::min(loops.size(), most);
    if (shown == 0) return;
    room -= shown;
    text += paint(style, Ink::Bold, title);
    text += shown < loops.size()
                ? fmt::format(" ({} of {}):\n", shown, fmt::group_digits(loops.size()))
                : ":\n";
    for (const LoopFinding* loop : std::span(loops).first(shown))
      text += renderRow(findings, *loop, style);
  };
  addSection("Parallel loops, with their share of the work", parallel,
             room - std::min(candidates.size(), kMostCandidates) -
                 std::min(blocked.size(), kBlockedKept));
  addSection("Speculation candidates", candidates, kMostCandidates);
  addSection("Hottest blocked loops", blocked, room);

  if (!std::ranges::all_of(parallel, &LoopFinding::proved))
    text += paint(style, Ink::Faint, "An observed verdict holds for the profiled inputs.") + "\n";
  if (!findings.loops.empty())
    text += paint(style, Ink::Faint, "To explain a loop: dp-hybrid report FILE:LINE") + "\n";
  return text;
}

} // namespace dp
