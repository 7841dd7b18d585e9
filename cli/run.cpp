#include "cli/commands.h"
#include "cli/findings.h"
#include "cli/layout.h"
#include "cli/profiled_process.h"
#include "cli/run_store.h"
#include "model/error.h"
#include "model/files.h"
#include "reports/html.h"

#include <CLI/App.hpp>
#include <tbb/info.h>

namespace dp::cli {
namespace {

constexpr unsigned kMaxJobs = 1024;

struct RunOptions {
  unsigned jobs = tbb::info::default_concurrency();
  bool everyIteration = false;
  Command command;
};

int run(const RunOptions& options) {
  const Command typed = commandAfterDashes(options.command);
  Command command = typed;
  command.front() = findProgram(typed.front());
  prepareRunStore();

  ProfiledProcess process = profileProcess(command, options.jobs, options.everyIteration);
  if (process.run.modules.empty())
    throw Error("{} ran no instrumented code, so there is nothing to report (it exited with status "
                "{}). Build it with `dp-hybrid build`, or compile and link it with `dp-hybrid cc` "
                "or `dp-hybrid c++`",
                printable(typed.front()), process.status);
  process.run.command = typed;
  storeRun(process.run);

  const Findings findings = currentFindings();
  const std::filesystem::path report = resultsFolder() / "report.html";
  replaceFile(report, renderHtml(findings));
  fmt::print(stderr, "{}Report: {}\n", renderSummary(findings, styleFor(stderr)),
             printable(report.string()));
  return process.status;
}

} // namespace

void addRunCommand(CLI::App& app, int& status) {
  const auto options = std::make_shared<RunOptions>();
  CLI::App* command = app.add_subcommand("run", "Profile one run, and write the report");
  command->add_option("-j,--jobs", options->jobs, "Threads that analyse (default: one per core)")
      ->check(CLI::Range(1U, kMaxJobs));
  command->add_flag("--no-static", options->everyIteration,
                    "Profile every iteration, also of loops that the compiler could summarise");
  command->add_option("command", options->command, "The program and its arguments, after --")
      ->required();
  command->footer("Example:\n  dp-hybrid run -- ./bzip2 -c in.txt > out.bz2");
  command->callback([options, &status] { status = run(*options); });
}

} // namespace dp::cli
