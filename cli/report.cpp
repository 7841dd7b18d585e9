#include "cli/commands.h"
#include "cli/findings.h"
#include "cli/layout.h"
#include "model/error.h"
#include "model/files.h"
#include "reports/html.h"
#include "reports/json.h"

#include <CLI/App.hpp>

namespace dp::cli {
namespace {

struct ReportOptions {
  std::string format = "text";
  std::string output;
  std::string loop;
};

std::string explainLoop(const Findings& findings, const std::string& place, TextStyle style) {
  std::string text;
  for (const LoopFinding& loop : findings.loops) {
    const std::string line = fmt::format("/{}:{}", loop.where.file, loop.where.line);
    if (line.ends_with("/" + place) ||
        fmt::format("{}:{}", line, loop.where.column).ends_with("/" + place))
      text += renderLoop(findings, loop, style);
  }
  if (text.empty())
    throw Error("no loop that ran starts at {}. `dp-hybrid report` lists those that did",
                printable(place));
  return text;
}

std::string render(const ReportOptions& options) {
  if (!options.loop.empty() && options.format != "text")
    throw Error("one loop is explained as text only; leave out --format, or FILE:LINE");
  const Findings findings = currentFindings();
  if (options.format == "json") return renderJson(findings);
  if (options.format == "html") return renderHtml(findings);
  const TextStyle style = options.output.empty() ? styleFor(stdout) : TextStyle{};
  return options.loop.empty() ? renderText(findings, style)
                              : explainLoop(findings, options.loop, style);
}

void report(ReportOptions options) {
  const std::string text = render(options);
  if (options.format == "html" && options.output.empty())
    options.output = resultsFolder() / "report.html";
  if (options.output.empty() || options.output == "-") {
    fmt::print("{}", text);
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the report");
    return;
  }
  replaceFile(options.output, text);
  fmt::print(stderr, "Report: {}\n", printable(options.output));
}

} // namespace

void addReportCommand(CLI::App& app, int& /*status*/) {
  const auto options = std::make_shared<ReportOptions>();
  CLI::App* command = app.add_subcommand("report", "Report on the stored runs");
  command->add_option("loop", options->loop, "Explain just the loop at FILE:LINE");
  command->add_option("-f,--format", options->format, "The format (default: text)")
      ->check(CLI::IsMember({"text", "json", "html"}));
  command->add_option("-o,--output", options->output,
                      "The file to write (default: stdout, or .dp-hybrid/report.html for html)");
  command->footer("Examples:\n  dp-hybrid report src/solver.c:42\n"
                  "  dp-hybrid report --format json -o loops.json");
  command->callback([options] { report(*options); });
}

} // namespace dp::cli
