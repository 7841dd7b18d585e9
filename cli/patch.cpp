#include "cli/commands.h"
#include "cli/patching/actions.h"
#include "model/loop_sample.h"

#include <CLI/App.hpp>

namespace dp::cli {

void addPatchCommand(CLI::App& app, int& status) {
  const auto options = std::make_shared<PatchOptions>();
  CLI::App* command = app.add_subcommand("patch", "Print the OpenMP changes as a unified diff");
  command->add_option("places", options->places,
                      "Only these loops (FILE:LINE) or tasks (FILE:LINE or a function)");
  command->add_option("--cores", options->cores, "The cores to plan for (default: this machine's)")
      ->check(CLI::Range(2U, kMaxCores));
  command->add_flag("--apply", options->apply, "Also change the files");
  command->footer("Examples:\n  dp-hybrid patch > omp.patch      # the best set that do not nest\n"
                  "  dp-hybrid patch src/solver.c:42  # this loop, or why it takes no pragma");
  command->callback([options, &status] { status = patchSources(*options); });
}

} // namespace dp::cli
