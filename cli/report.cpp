#include "cli/commands.h"
#include "cli/findings.h"
#include "cli/layout.h"
#include "cli/report_subject.h"
#include "model/error.h"
#include "model/files.h"
#include "reports/baseline.h"
#include "reports/dot.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/sarif.h"

#include <CLI/App.hpp>

namespace dp::cli {
namespace {

constexpr int kRegression = 1;

constexpr const char* kReportExamples = R"(Examples:
  dp-hybrid report src/solver.c:42                      # explains one loop or region
  dp-hybrid report --format dot solve | dot -Tsvg > g.svg  # the CU graph of a function
  dp-hybrid report --format json -o baseline.json       # and later, in CI:
  dp-hybrid report --baseline baseline.json)";

struct ReportOptions {
  std::string format = "text";
  std::string output;
  std::string subject;
  std::optional<std::string> baseline;

  [[nodiscard]] bool toStdout() const { return output.empty() || output == "-"; }
  [[nodiscard]] TextStyle style() const { return toStdout() ? styleFor(stdout) : TextStyle{}; }
};

std::string explainSubject(const Findings& findings, const std::string& name, TextStyle style) {
  std::string text;
  for (const LoopFinding* loop : loopsAt(findings, name))
    text += renderLoop(findings, *loop, style);
  return text.empty() ? renderRegion(findings, regionNamed(findings, name), style) : text;
}

std::string render(const ReportOptions& options) {
  if (!options.subject.empty() && options.format != "text" && options.format != "dot")
    throw Error("{} is for the whole program; leave out --format, or {}", options.format,
                printable(options.subject));
  const Findings findings = currentFindings();
  if (options.format == "json") return renderJson(findings);
  if (options.format == "html") return renderHtml(findings);
  if (options.format == "sarif") return renderSarif(findings, DP_HYBRID_VERSION);
  if (options.format == "dot") return renderDot(regionNamed(findings, options.subject));
  return options.subject.empty() ? renderText(findings, options.style())
                                 : explainSubject(findings, options.subject, options.style());
}

void deliver(std::string_view text, const ReportOptions& options) {
  if (options.toStdout()) {
    fmt::print("{}", text);
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the report");
    return;
  }
  replaceFile(options.output, text);
  fmt::print(stderr, "Report: {}\n", printable(options.output));
}

int checkBaseline(const std::string& file, const ReportOptions& options) {
  const std::optional<std::string> baseline = readFile(file);
  if (!baseline)
    throw Error("cannot read the baseline {}: {}", printable(file),
                std::generic_category().message(errno));
  const BaselineCheck check = checkAgainst(*baseline, file, currentFindings(), options.style());
  deliver(check.text, options);
  return check.passed ? 0 : kRegression;
}

int report(ReportOptions options) {
  if (options.baseline) return checkBaseline(*options.baseline, options);
  if (options.format == "html" && options.output.empty()) options.output = reportPage();
  deliver(render(options), options);
  return 0;
}

} // namespace

void addReportCommand(CLI::App& app, int& status) {
  const auto options = std::make_shared<ReportOptions>();
  CLI::App* command = app.add_subcommand("report", "Report on the stored runs");
  CLI::Option* subject = command->add_option(
      "place", options->subject, "Only the loop or region at FILE:LINE, or this function");
  CLI::Option* format =
      command->add_option("-f,--format", options->format, "The format (default: text)")
          ->check(CLI::IsMember({"text", "html", "json", "sarif", "dot"}));
  command->add_option("-o,--output", options->output,
                      "The file to write (default: stdout, or .dp-hybrid/report.html for html)");
  command
      ->add_option("--baseline", options->baseline,
                   "Exit with 1 if a loop that is parallel in this JSON report no longer is")
      ->type_name("FILE")
      ->excludes(subject, format);
  command->footer(kReportExamples);
  command->callback([options, &status] { status = report(*options); });
}

} // namespace dp::cli
