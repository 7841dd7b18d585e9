#include "cli/commands.h"
#include "cli/findings.h"
#include "cli/focus_notes.h"
#include "cli/layout.h"
#include "cli/profiled_process.h"
#include "cli/repeatable_input.h"
#include "cli/run_store.h"
#include "cli/traces.h"
#include "model/error.h"

#include <CLI/App.hpp>
#include <tbb/info.h>

namespace dp::cli {
namespace {

constexpr unsigned kMaxJobs = 1024;

struct RunOptions {
  AnalysisOptions analysis{static_cast<unsigned>(tbb::info::default_concurrency())};
  bool skipReport = false;
  std::string label;
  Tracing tracing;
  Command command;
};

int run(RunOptions& options) {
  const Command typed = commandAfterDashes(options.command);
  Command command = typed;
  command.front() = findProgram(typed.front());
  EventTap* const tap = options.tracing.begin();
  prepareRunStore();

  options.analysis.everyIteration |= tap != nullptr;
  const std::string input = repeatableInput();
  const FocusNotes focus;
  ProfiledProcess process = profileProcess(command, options.analysis, tap);
  if (process.run.modules.empty())
    throw Error("{} ran no instrumented code, so there is nothing to report (it exited with status "
                "{}). Build it with `dp-hybrid build`, or compile and link it with `dp-hybrid cc` "
                "or `dp-hybrid c++`",
                printable(typed.front()), process.status);
  process.run.command = typed;
  process.run.origin = {.label = options.label, .status = process.status, .input = input};
  focus.applyTo(process.run);
  storeRun(process.run);
  options.tracing.store(process.run);
  if (!options.skipReport) publishReport();
  options.tracing.conclude();
  return process.status;
}

} // namespace

void addRunCommand(CLI::App& app, int& status) {
  const auto options = std::make_shared<RunOptions>();
  CLI::App* command = app.add_subcommand("run", "Profile one run, and write the report");
  command
      ->add_option("-j,--jobs", options->analysis.jobs,
                   "Threads that analyse (default: one per core)")
      ->check(CLI::Range(1U, kMaxJobs));
  command->add_flag("--no-static", options->analysis.everyIteration,
                    "Profile every iteration, also of loops that the compiler could summarise");
  command->add_flag("--no-tasks", options->analysis.loopsOnly,
                    "Look at loops alone, and find no tasks or pipelines");
  command->add_option("--label", options->label, "A name for this run, such as its input's");
  command->add_flag("--no-report", options->skipReport,
                    "Only store the run, as each of many ranks or jobs should");
  options->tracing.addOptions(*command);
  command->add_option("command", options->command, "The program and its arguments, after --")
      ->required();
  command->footer("Example:\n  dp-hybrid run -- ./bzip2 -c in.txt > out.bz2");
  command->callback([options, &status] { status = run(*options); });
}

} // namespace dp::cli
