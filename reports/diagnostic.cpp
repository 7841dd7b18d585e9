// Loops in the shape of compiler diagnostics, so that editors can follow every location.
#include "reports/advice.h"
#include "reports/explanation.h"
#include "reports/phrases.h"
#include "reports/region_words.h"
#include "reports/source_lines.h"
#include "reports/speculation_words.h"
#include "reports/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace dp {
namespace {

constexpr std::size_t kVariablesInList = 5;
constexpr std::size_t kVariablesQuoted = 10;
constexpr std::size_t kQuotesPerBlocker = 2;

class DiagnosticWriter {
public:
  DiagnosticWriter(const Findings& findings, TextStyle style)
      : findings_(findings), style_(style), sources_(findings) {}

  /// A paragraph, with a line for each blocker.
  void addBrief(const LoopFinding& loop) {
    const Explanation words = explain(findings_, loop);
    addTitle(loop, words);
    addVerdict(loop, words);
    forBlockers(words, kVariablesInList, [&](const Blocker& blocker) {
      addNote("blocker", blocker.sentence + whereabouts(loop, blocker));
    });
    if (!words.blockers.empty() && words.remedies.empty())
      addNote("help", words.blockers.front().cause->remedy);
    addSuggestion(words);
  }

  void addFull(const LoopFinding& loop) {
    const Explanation words = explain(findings_, loop);
    addTitle(loop, words);
    addQuote(loop.where);
    addVerdict(loop, words);
    if (!words.whyUnproved.empty()) addNote("note", words.whyUnproved);
    if (const std::string warning = runWarning(findings_); !warning.empty())
      addNote("warning", warning);
    std::set<const Cause*> remedied;
    forBlockers(words, kVariablesQuoted, [&](const Blocker& blocker) {
      addQuotedBlocker(loop, blocker);
      if (remedied.insert(blocker.cause).second) addNote("help", blocker.cause->remedy);
    });
    addSuggestion(words);
    if (const Region* body = bodyOf(findings_, loop); body != nullptr && !words.suggestion)
      addRegion(*body, !body->trivial);
  }

  /// Its pipeline, and its tasks. Tasks that would not pay are left out unless `always`.
  void addRegion(const Region& region, bool always) {
    if (pipelinePays(region))
      addPlan(region, "pipeline", describePipeline(region, *region.pipeline),
              region.pipeline->speedUp);
    if (region.trivial && !always) return;
    addPlan(region, "tasks", describeTasks(region), region.speedUp);
    for (std::size_t stage = 0; always && stage < region.stages.size(); ++stage) {
      std::vector<std::string> names;
      for (const std::size_t unit : region.stages[stage])
        names.push_back(fmt::format("{} ({})", unitName(region.units[unit]),
                                    percent(region.units[unit].share)));
      addNote(fmt::format("stage {}", stage + 1), listed(names));
    }
  }

  void addOpportunity(const Opportunity& opportunity) {
    const Advice advice = adviceFor(findings_, opportunity);
    addMessage(advice.where, Ink::Green, fmt::format("{} effort", nameOf(opportunity.effort)),
               fmt::format("{}. {}", advice.title, advice.gain));
  }

  void addSharing(const ThreadSharing& sharing) {
    const auto at = [](const Location& where) {
      return where.file.empty() ? "in library code" : "at " + place(where);
    };
    addNote(nameOf(sharing.kind),
            fmt::format("`{}` is {} {}, then {} {} by another thread", sharing.variable,
                        sourceAction(sharing.kind), at(sharing.source), sinkAction(sharing.kind),
                        at(sharing.sink)));
  }

  std::string take() { return std::exchange(text_, {}); }

private:
  void addPlan(const Region& region, std::string_view tag, const RegionWords& words,
               double speedUp) {
    addMessage(region.where, Ink::Green, tag, words.title);
    addNote("work", fmt::format("{} of the program; self-parallelism {:.1f}; would run {} as fast",
                                percent(region.coverage), region.selfParallelism, times(speedUp)));
    addNote("observed", words.reason);
    for (const std::string& step : words.steps) addNote("do", step);
  }

  /// Visits every obstacle and the first variables, and names the other variables.
  void forBlockers(const Explanation& words, std::size_t mostVariables, const auto& visit) {
    std::size_t variables = 0;
    std::vector<std::string> rest;
    for (const Blocker& blocker : words.blockers) {
      if (blocker.dependences.empty() || ++variables <= mostVariables)
        visit(blocker);
      else
        rest.push_back(blocker.label);
    }
    if (!rest.empty()) addNote("also", listed(rest, 4 * mostVariables));
  }

  static std::string whereabouts(const LoopFinding& loop, const Blocker& blocker) {
    if (blocker.dependences.empty()) {
      std::vector<std::string> places(blocker.places.size());
      std::ranges::transform(blocker.places, places.begin(), place);
      return places.empty() ? "" : fmt::format(" ({})", listed(places, 3));
    }
    const Dependence& worst = loop.dependences[blocker.dependences.front()];
    return fmt::format(" ({} {} -> {}, {})", nameOf(worst.kind), place(worst.source),
                       place(worst.sink), howOften(worst));
  }

  void addTitle(const LoopFinding& loop, const Explanation& words) {
    addMessage(loop.where, inkOf(loop.verdict), nameOf(loop.verdict),
               fmt::format("this loop in `{}` {}", loop.function, words.headline));
  }

  void addVerdict(const LoopFinding& loop, const Explanation& words) {
    addNote("work", fmt::format("{} of the program; {} in {}", percent(loop.coverage),
                                counted(loop.iterations, "iteration"),
                                counted(loop.invocations, "invocation")));
    addNote(words.evidence, words.reason);
    if (!words.gain.empty()) addNote("gain", words.gain);
    for (const std::string& caveat : words.caveats) addNote("note", caveat);
    for (const std::string& remedy : words.remedies) addNote("near miss", remedy);
    for (const std::string& sentence : words.speculation) addNote("strategy", sentence);
    if (needsScheme(loop)) addNote("note", modelCaveat(loop.speculation));
    if (const auto& graphs = loop.speculation.graphs)
      addNote("trace", describeGraphs(loop.speculation, *graphs));
  }

  void addSuggestion(const Explanation& words) {
    if (!words.suggestion) return;
    for (const std::string& rewrite : words.suggestion->rewrites) addNote("rewrite", rewrite);
    addNote("use", words.suggestion->pragma, Ink::Cyan);
  }

  void addQuotedBlocker(const LoopFinding& loop, const Blocker& blocker) {
    const std::size_t total = blocker.dependences.size() + blocker.places.size();
    if (total == 0) addNote("blocker", blocker.sentence);
    for (std::size_t index = 0; index < std::min(total, kQuotesPerBlocker); ++index) {
      if (blocker.dependences.empty())
        addQuotedNote(blocker.places[index], blocker.sentence);
      else
        addDependence(loop.dependences[blocker.dependences[index]]);
    }
    if (total > kQuotesPerBlocker)
      addNote("note", fmt::format("{} more like this; the JSON report lists all",
                                  total - kQuotesPerBlocker));
  }

  void addDependence(const Dependence& dependence) {
    addQuotedNote(dependence.source, sourceNote(dependence));
    addQuotedNote(dependence.sink, sinkNote(dependence));
  }

  void addQuotedNote(const Location& where, std::string_view message) {
    addMessage(where, Ink::Cyan, "note", message);
    addQuote(where);
  }

  void addMessage(const Location& where, Ink ink, std::string_view tag, std::string_view text) {
    text_ += message(style_, where, ink, tag, text);
  }

  void addNote(std::string_view tag, std::string_view message, Ink ink = Ink::Plain) {
    text_ += fmt::format("  {}: {}\n", paint(style_, Ink::Bold, tag), paint(style_, ink, message));
  }

  void addQuote(const Location& where) {
    const auto source = findings_.sources.find(where.file);
    if (source != findings_.sources.end() && !source->second && missing_.insert(where.file).second)
      addNote("note", fmt::format("{} {}", where.file, kSourceMissing));
    const std::optional<std::string_view> found = sources_.line(where.file, where.line);
    if (!found) return;
    const std::string_view line = *found;
    text_ += fmt::format("{:>7} | {}\n", where.line, shown(line));
    if (where.column == 0 || where.column > line.size()) return;
    const auto indent = std::ranges::count_if(shown(line.substr(0, where.column - 1)),
                                              [](char byte) { return (byte & 0xC0) != 0x80; });
    text_ += fmt::format("{:>7} | {:{}}{}\n", "", "", indent, paint(style_, Ink::Green, "^"));
  }

  /// Tabs become spaces, so that the caret can be placed by counting characters.
  static std::string shown(std::string_view line) {
    constexpr std::size_t kTabWidth = 8;
    std::string expanded;
    for (const char byte : line) {
      if (byte == '\t')
        expanded.append(kTabWidth - (expanded.size() % kTabWidth), ' ');
      else
        expanded += byte;
    }
    return printable(expanded);
  }

  const Findings& findings_;
  TextStyle style_;
  SourceLines sources_;
  std::set<std::string> missing_; ///< Files that the reader has been told are not shown.
  std::string text_;
};

} // namespace

std::string renderText(const Findings& findings, TextStyle style) {
  std::string text = renderHeading(findings, style);
  DiagnosticWriter writer(findings, style);
  const auto endParagraph = [&](std::string_view title = "") {
    if (const std::string body = writer.take(); !body.empty())
      text += "\n" + (title.empty() ? "" : paint(style, Ink::Bold, title) + "\n") + body;
  };
  if (findings.verification) text += "\n" + renderVerification(*findings.verification, style);
  for (const Opportunity& opportunity : findings.ranking.opportunities)
    if (!opportunity.alternativeTo) writer.addOpportunity(opportunity);
  endParagraph("What to do, best first:");
  for (const LoopFinding& loop : findings.loops) {
    writer.addBrief(loop);
    endParagraph();
  }
  for (const Region& region : findings.regions) {
    writer.addRegion(region, false);
    endParagraph();
  }
  for (const ThreadSharing& sharing : findings.sharing) writer.addSharing(sharing);
  endParagraph("Shared between the program's own threads:");
  return text;
}

std::string renderRegion(const Findings& findings, const Region& region, TextStyle style) {
  DiagnosticWriter writer(findings, style);
  writer.addRegion(region, true);
  return writer.take();
}

std::string renderLoop(const Findings& findings, const LoopFinding& loop, TextStyle style) {
  DiagnosticWriter writer(findings, style);
  writer.addFull(loop);
  return writer.take();
}

} // namespace dp
