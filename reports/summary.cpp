// The summary after a run. Its sections have fixed heights, so that it fits 24 rows together
// with the line that the command adds.
#include "reports/advice.h"
#include "reports/explanation.h"
#include "reports/phrases.h"
#include "reports/speculation_words.h"
#include "reports/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace dp {
namespace {

constexpr std::size_t kMostEntries = 7; ///< Of two rows each.
constexpr std::size_t kMostOpportunities = 4;
constexpr std::size_t kMostCandidates = 1;
constexpr std::size_t kBlockedKept = 2; ///< Shown however many loops are parallel.
static_assert(kMostOpportunities + kMostCandidates + kBlockedKept <= kMostEntries);
constexpr double kNotableCoverage = 0.001;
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

std::string obstruction(const Findings& findings, const LoopFinding& loop,
                        const std::vector<Blocker>& blockers) {
  std::vector<std::string> labels(blockers.size());
  std::ranges::transform(blockers, labels.begin(), &Blocker::label);
  if (loop.speculation.candidate)
    return fmt::format("aborts {} of iterations; carries {}", percent(loop.speculation.abortRate),
                       listed(labels, 3));
  const NearMiss* miss = nearMissOf(findings, loop);
  if (miss == nullptr) return labels.empty() ? "" : "blocked by: " + listed(labels, 3);
  labels.resize(miss->groups.size());
  std::ranges::transform(miss->groups, labels.begin(), groupLabel);
  return "near miss, blocked by: " + listed(labels, 3);
}

class SummaryWriter {
public:
  SummaryWriter(const Findings& findings, TextStyle style) : findings_(findings), style_(style) {}

  std::string write() && {
    text_ = renderHeading(findings_, style_);
    addOpportunities();
    Loops parallel;
    Loops candidates;
    Loops blocked;
    for (const LoopFinding& loop : findings_.loops) {
      Loops& rejected = loop.speculation.candidate ? candidates : blocked;
      if (!shown_.contains(&loop))
        (runsInParallel(loop.verdict) ? parallel : rejected).push_back(&loop);
    }
    std::ranges::stable_sort(blocked, std::greater{}, [&](const LoopFinding* loop) {
      return std::pair(nearMissOf(findings_, *loop) != nullptr, loop->coverage);
    });
    // Many parallel loops that do next to no work must not crowd out the loops that do it.
    const auto notable = static_cast<std::size_t>(std::ranges::count_if(
        parallel, [](const LoopFinding* loop) { return loop->coverage >= kNotableCoverage; }));
    const std::size_t spare = room_ - std::min(candidates.size(), kMostCandidates);
    const std::size_t wanted = std::min(std::max<std::size_t>(notable, 1), spare - kBlockedKept);
    addLoops("Parallel loops, with their share of the work", parallel,
             std::max(wanted, spare - std::min(blocked.size(), spare)));
    addLoops("Speculation candidates, with their share of the work", candidates, kMostCandidates);
    addLoops("Blocked loops, with their share of the work", blocked, room_);
    addFooter();
    return std::move(text_);
  }

private:
  void addOpportunities() {
    std::vector<const Opportunity*> best;
    for (const Opportunity& opportunity : findings_.ranking.opportunities)
      if (!opportunity.alternativeTo) best.push_back(&opportunity);
    const std::size_t count =
        addTitle(fmt::format("Best opportunities, with the time that each saves on {} cores",
                             findings_.ranking.cores),
                 best.size(), kMostOpportunities);
    for (const Opportunity* opportunity : std::span(best).first(count)) {
      const std::string effort = fmt::format(", {} effort", nameOf(opportunity->effort));
      if (concernsLoop(*opportunity)) {
        addLoop(opportunity->gain, findings_.loops[opportunity->subject], effort);
        continue;
      }
      const Advice words = adviceFor(findings_, *opportunity);
      addEntry(opportunity->gain, words.where, words.function,
               paint(style_, Ink::Green, nameOf(opportunity->kind)) + ", observed" + effort,
               sentence(words.reason));
      onlyObserved_ = true;
    }
  }

  void addLoops(std::string_view title, const Loops& loops, std::size_t most) {
    for (const LoopFinding* loop : std::span(loops).first(addTitle(title, loops.size(), most)))
      addLoop(loop->coverage, *loop, "");
  }

  /// Gives the number of entries to show.
  std::size_t addTitle(std::string_view title, std::size_t entries, std::size_t most) {
    const std::size_t count = std::min(entries, most);
    if (count == 0) return 0;
    room_ -= count;
    text_ += paint(style_, Ink::Bold, title);
    text_ +=
        count < entries ? fmt::format(" ({} of {}):\n", count, fmt::group_digits(entries)) : ":\n";
    return count;
  }

  void addLoop(double share, const LoopFinding& loop, std::string_view effort) {
    shown_.insert(&loop);
    const Explanation words = explain(findings_, loop);
    onlyObserved_ |= words.suggestion && !loop.proved;
    std::string verdict = paint(style_, inkOf(loop.verdict), nameOf(loop.verdict));
    if (needsScheme(loop) && !runsInParallel(loop.verdict))
      verdict += fmt::format(", {} by {}", times(loop.speculation.speedUp),
                             nameOf(loop.speculation.strategy));
    else if (loop.verdict != Verdict::Unknown)
      verdict += fmt::format(", {}", words.evidence);
    addEntry(share, loop.where, loop.function, verdict += effort,
             words.suggestion ? paint(style_, Ink::Cyan, advice(loop, *words.suggestion))
                              : sentence(obstruction(findings_, loop, words.blockers)));
  }

  void addEntry(double share, const Location& where, std::string_view function,
                std::string_view verdict, std::string_view detail) {
    text_ += fmt::format("  {:>6}  {} in {}: {}\n{}{}\n", percent(share),
                         paint(style_, Ink::Bold, place(where)), printable(clipped(function, 32)),
                         verdict, kIndent, detail);
  }

  static std::string sentence(std::string_view text) {
    return printable(clipped(text, kWidth - kIndent.size()));
  }

  void addFooter() {
    std::vector<std::string> notes;
    if (findings_.accesses.saved > 0)
      notes.push_back(fmt::format("Proofs spared {} of the accesses from profiling.",
                                  percent(findings_.accesses.savedShare())));
    if (onlyObserved_) notes.emplace_back("An observed verdict holds for the profiled inputs.");
    if (!notes.empty())
      text_ += paint(style_, Ink::Faint, fmt::to_string(fmt::join(notes, " "))) + "\n";
    if (room_ < kMostEntries)
      text_ += paint(style_, Ink::Faint, "To explain one: dp-hybrid report FILE:LINE") + "\n";
  }

  const Findings& findings_;
  TextStyle style_;
  std::string text_;
  std::size_t room_ = kMostEntries;
  std::set<const LoopFinding*> shown_;
  bool onlyObserved_ = false; ///< Some advice that is shown rests on the profiled inputs.
};

} // namespace

std::string renderSummary(const Findings& findings, TextStyle style) {
  return SummaryWriter(findings, style).write();
}

} // namespace dp
