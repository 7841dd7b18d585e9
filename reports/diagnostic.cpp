// Loops in the shape of compiler diagnostics, so that editors can follow every location.
#include "reports/explanation.h"
#include "reports/phrases.h"
#include "reports/source_lines.h"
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
      : findings_(findings), style_(style) {}

  /// A paragraph, with a line for each blocker.
  void addBrief(const LoopFinding& loop) {
    const Explanation words = explain(findings_, loop);
    addTitle(loop, words);
    addVerdict(loop, words);
    forBlockers(words, kVariablesInList, [&](const Blocker& blocker) {
      addNote("blocker", blocker.sentence + whereabouts(loop, blocker));
    });
    if (!words.blockers.empty()) addNote("help", words.blockers.front().cause->remedy);
    addSuggestion(words);
  }

  void addFull(const LoopFinding& loop) {
    const Explanation words = explain(findings_, loop);
    addTitle(loop, words);
    addQuote(loop.where);
    addVerdict(loop, words);
    if (const std::string warning = runWarning(findings_); !warning.empty())
      addNote("warning", warning);
    std::set<const Cause*> remedied;
    forBlockers(words, kVariablesQuoted, [&](const Blocker& blocker) {
      addQuotedBlocker(loop, blocker);
      if (remedied.insert(blocker.cause).second) addNote("help", blocker.cause->remedy);
    });
    addSuggestion(words);
  }

  std::string take() { return std::exchange(text_, {}); }

private:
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
    for (const std::string& caveat : words.caveats) addNote("note", caveat);
    if (!words.speculation.empty()) addNote("speculate", words.speculation);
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
      addNote("note", fmt::format("{} more like this; the HTML and JSON reports list all",
                                  total - kQuotesPerBlocker));
  }

  void addDependence(const Dependence& dependence) {
    addQuotedNote(dependence.source,
                  fmt::format("{}: `{}` is {} here", nameOf(dependence.kind), dependence.variable,
                              sourceAction(dependence.kind)));
    addQuotedNote(dependence.sink, fmt::format("and {} here by a later iteration, {}",
                                               sinkAction(dependence.kind), howOften(dependence)));
  }

  void addQuotedNote(const Location& where, std::string_view message) {
    addMessage(where, Ink::Cyan, "note", message);
    addQuote(where);
  }

  void addMessage(const Location& where, Ink ink, std::string_view tag, std::string_view message) {
    text_ += fmt::format("{}: {}: {}\n", paint(style_, Ink::Bold, place(where)),
                         paint(style_, ink, tag), printable(message));
  }

  void addNote(std::string_view tag, std::string_view message, Ink ink = Ink::Plain) {
    text_ += fmt::format("  {}: {}\n", paint(style_, Ink::Bold, tag), paint(style_, ink, message));
  }

  void addQuote(const Location& where) {
    const auto [entry, isNew] = lines_.try_emplace(where.file);
    if (isNew) {
      const auto source = findings_.sources.find(where.file);
      if (source == findings_.sources.end()) return;
      if (const std::optional<std::string>& bytes = source->second)
        entry->second = splitLines(*bytes);
      else
        addNote("note", fmt::format("{} {}", where.file, kSourceMissing));
    }
    if (where.line == 0 || where.line > entry->second.size()) return;
    const std::string_view line = entry->second[where.line - 1];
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
  std::map<std::string, std::vector<std::string_view>> lines_; ///< Split on first use.
  std::string text_;
};

} // namespace

std::string renderText(const Findings& findings, TextStyle style) {
  std::string text = renderHeading(findings, style);
  DiagnosticWriter writer(findings, style);
  for (const LoopFinding& loop : findings.loops) {
    writer.addBrief(loop);
    text += "\n" + writer.take();
  }
  return text;
}

std::string renderLoop(const Findings& findings, const LoopFinding& loop, TextStyle style) {
  DiagnosticWriter writer(findings, style);
  writer.addFull(loop);
  return writer.take();
}

} // namespace dp
