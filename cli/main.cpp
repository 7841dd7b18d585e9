#include "cli/commands.h"
#include "cli/compiler.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <exception>
#include <string>
#include <vector>

namespace {

constexpr int kFailed = 2;
/// `run` passes on its program's status, so its own failure takes one that programs rarely use.
constexpr int kRunFailed = 125;

constexpr const char* kExample = R"(Example:
  dp-hybrid build                    # in the project's folder
  dp-hybrid run -- ./prog input.txt  # writes .dp-hybrid/report.html)";

int runCommand(int argc, char** argv, int failure) {
  CLI::App app("Finds the loops of a C or C++ program that can run in parallel.", "dp-hybrid");
  app.set_version_flag("--version", "dp-hybrid " DP_HYBRID_VERSION);
  app.require_subcommand(0, 1);

  int status = 0;
  dp::cli::addBuildCommand(app, status);
  dp::cli::addRunCommand(app, status);
  dp::cli::addReportCommand(app, status);
  dp::cli::addPatchCommand(app, status);
  dp::cli::addVerifyCommand(app, status);
  dp::cli::addSimulateCommand(app, status);
  dp::cli::addRunsCommand(app, status);
  dp::cli::addMergeCommand(app, status);
  // Only for the help text: compiler calls never reach this parser.
  app.add_subcommand("cc", "Compile and link C with instrumentation, in place of gcc");
  app.add_subcommand("c++", "Compile and link C++ with instrumentation, in place of g++");
  app.footer(kExample);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    fmt::print(stderr, "dp-hybrid: error: {}\nSee `dp-hybrid {}--help`.\n", error.what(),
               chosen.empty() ? "" : chosen.front()->get_name() + " ");
    return failure;
  }
  if (!app.get_subcommands().empty()) return status;
  fmt::print(stderr, "{}", app.help());
  return failure;
}

} // namespace

int main(int argc, char** argv) {
  const int failure = argc > 1 && std::string_view(argv[1]) == "run" ? kRunFailed : kFailed;
  try {
    dp::cli::actAsCompilerIfAsked({argv, argv + argc});
    return runCommand(argc, argv, failure);
  } catch (const std::bad_alloc&) {
    std::fputs("dp-hybrid: error: out of memory; raise the limit or use a smaller input\n", stderr);
    return failure;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "dp-hybrid: error: %s\n", error.what());
    return failure;
  }
}
