#include "reports/terminal.h"

#include "reports/explanation.h"
#include "reports/phrases.h"

#include <fmt/format.h>

#include <algorithm>

namespace dp {

Ink inkOf(Verdict verdict) {
  return std::array{Ink::Red, Ink::Magenta, Ink::Yellow, Ink::Green, Ink::Green}.at(
      static_cast<std::size_t>(verdict));
}

std::string paint(TextStyle style, Ink ink, std::string_view text) {
  if (!style.colour || ink == Ink::Plain) return printable(text);
  constexpr std::array kCodes{"", "1", "2", "1;32", "1;33", "1;31", "1;35", "36"};
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(ink)),
                     printable(text));
}

std::string message(TextStyle style, const Location& where, Ink ink, std::string_view tag,
                    std::string_view text) {
  return fmt::format("{}: {}: {}\n", paint(style, Ink::Bold, place(where)), paint(style, ink, tag),
                     printable(text));
}

std::string renderHeading(const Findings& findings, TextStyle style) {
  std::string text = paint(style, Ink::Bold, "dp-hybrid: ");
  if (findings.loops.empty())
    text += emptyAdvice(findings);
  else
    text += fmt::format("{} in {}; {} can run in parallel.", counted(findings.loops.size(), "loop"),
                        counted(findings.runs.size(), "run"),
                        fmt::group_digits(static_cast<std::uint64_t>(std::ranges::count_if(
                            findings.loops, runsInParallel, &LoopFinding::verdict))));
  if (const std::string warning = runWarning(findings); !warning.empty())
    text += "\n" + paint(style, Ink::Yellow, "warning: ") + warning;
  return text + "\n";
}

} // namespace dp
