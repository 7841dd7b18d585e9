// Prints made-up findings in one format, for the schema and browser tests.
#include "reports/dot.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/sarif.h"
#include "reports/text.h"
#include "tests/reports/samples.h"

#include <iostream>

namespace {

dp::Findings sampleNamed(std::string_view name) {
  if (name == "typical") return dp::samples::typical();
  if (name == "awkward") return dp::samples::awkward();
  if (name == "large") return dp::samples::large();
  return {};
}

std::string render(const dp::Findings& findings, std::string_view format) {
  if (format == "html") return dp::renderHtml(findings);
  if (format == "json") return dp::renderJson(findings);
  if (format == "sarif") return dp::renderSarif(findings, "1.0");
  if (format == "dot") return dp::renderDot(findings.regions.at(0));
  if (format == "summary") return dp::renderSummary(findings, {});
  return dp::renderText(findings, {});
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr
        << "usage: render-sample typical|awkward|large|empty html|json|sarif|dot|summary|text\n";
    return 2;
  }
  std::cout << render(sampleNamed(argv[1]), argv[2]);
}
