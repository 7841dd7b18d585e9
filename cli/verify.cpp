#include "cli/commands.h"
#include "cli/patching/actions.h"
#include "model/loop_sample.h"

#include <CLI/App.hpp>

namespace dp::cli {

void addVerifyCommand(CLI::App& app, int& status) {
  const auto options = std::make_shared<VerifyOptions>();
  CLI::App* command = app.add_subcommand("verify", "Check and measure the patch in a scratch copy");
  command->add_option(
      "places", options->places,
      "As for `patch`; then, after --, a command to run instead of the stored ones");
  command->add_option("--threads", options->threads, "The threads to time (default: one per core)")
      ->check(CLI::Range(2U, kMaxCores));
  command->add_option("--repeats", options->repeats, "The least number of timed runs (default: 3)")
      ->check(CLI::Range(1U, 1000U));
  command
      ->add_option("--tolerance", options->tolerance,
                   "The relative error that a floating-point reduction may cause (default: 1e-6)")
      ->check(CLI::Range(0.0, 1.0));
  command->add_option("--input", options->input, "The standard input, where the run's own is gone")
      ->check(CLI::ExistingFile);
  command->add_flag("--unconfined", options->unconfined,
                    "Let the program write outside the scratch copy");
  command->footer(
      "Examples:\n  dp-hybrid verify                       # repeats the profiled runs\n"
      "  dp-hybrid verify -- ./prog large.txt   # measures on another input");
  command->callback([options, &status] {
    options->command = commandAfterDashes({});
    // The parser takes the command for more places.
    if (Command& places = options->places; !options->command.empty())
      places.erase(std::ranges::find(places, options->command.front()), places.end());
    status = verifyPatch(*options);
  });
}

} // namespace dp::cli
