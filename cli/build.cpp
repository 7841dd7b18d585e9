#include "cli/backdating.h"
#include "cli/build_log.h"
#include "cli/build_systems.h"
#include "cli/commands.h"
#include "cli/layout.h"
#include "cli/process.h"
#include "cli/shims.h"
#include "cli/traces.h"
#include "cli/words.h"
#include "model/error.h"
#include "model/files.h"
#include "model/focus.h"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <tuple>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

constexpr const char* kExamples = R"(Examples:
  dp-hybrid build                    # CMake, Meson, Make, configure or loose sources
  dp-hybrid build -- make -j8 tools  # your own command
  dp-hybrid build --focus solve.c:42 # for long runs: the rest runs unprofiled)";

constexpr std::size_t kProgramsListed = 10;

/// Changes whenever the objects in the build folder can no longer be built upon.
std::string stampFor(const BuildSystem& system) {
  std::string stamp =
      fmt::format("{}\n{}\n{}\n", system.name, fs::current_path().string(), toolPath().string());
  for (const char* variable : {"CPPFLAGS", "CFLAGS", "CXXFLAGS", "LDFLAGS", kFocusVariable})
    stamp += environmentValue(variable) + "\n";
  const auto plugin = readFile(libraryFolder() / "libdp-hybrid-pass.so");
  return stamp + std::to_string(contentHash(plugin.value_or("")));
}

/// Readies the results folder, and gives the file that will log the compiler calls.
fs::path prepare(const BuildSystem& system) {
  fs::create_directories(resultsFolder());
  if (!system.incremental) {
    fs::remove(resultsFolder() / "build.log");
    return resultsFolder() / "build.log";
  }
  // Only a folder with a stamp is known to be ours to empty.
  const fs::path stampFile = buildFolder() / "dp-hybrid.stamp";
  const std::string stamp = stampFor(system);
  if (readFile(stampFile).value_or(stamp) != stamp) fs::remove_all(buildFolder());
  fs::create_directories(buildFolder());
  replaceFile(stampFile, stamp);
  return buildFolder() / "dp-hybrid.log";
}

void buildInstrumented(const BuildSystem& system, const fs::path& log) {
  // Ctrl-C ends the build command; this process lives on to put the time stamps right.
  std::signal(SIGINT, SIG_IGN);
  enterShims(resultsFolder() / "shims");
  startBuildLog(log);
  setenv(kBitcodeVariable, bitcodeFolder().c_str(), 1);
  std::exception_ptr failure;
  try {
    const BackdatedTree tree(fs::current_path());
    system.build();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  // These may lie outside the tree.
  for (const fs::path& output : readBuildLog(log).outputs)
    if (!isWithin(output, buildFolder())) backdate(output);
  if (failure) std::rethrow_exception(failure);
}

/// The likeliest main program first: one that the project is named after, then the least nested.
std::vector<fs::path> ranked(const std::set<fs::path>& programs) {
  const std::string project = fs::current_path().filename();
  std::vector<fs::path> order(programs.begin(), programs.end());
  std::ranges::stable_sort(order, {}, [&](const fs::path& program) {
    return std::tuple(!project.starts_with(program.filename().native()),
                      std::distance(program.begin(), program.end()));
  });
  return order;
}

/// What to write after `run --`.
std::string nameToRun(const fs::path& program) {
  const fs::path base = isWithin(program, buildFolder()) ? buildFolder() : fs::current_path();
  return isWithin(program, base) ? "." / program.lexically_relative(base) : program;
}

void printNextStep(const std::vector<fs::path>& programs) {
  Command names;
  for (const fs::path& program : programs)
    if (names.size() < kProgramsListed) names.push_back(nameToRun(program));
  if (names.empty()) {
    fmt::print("Instrumented, but linked no program. Profile one that uses this code:\n"
               "  dp-hybrid run -- PROG ARGS...\n");
    return;
  }
  const std::size_t unlisted = programs.size() - names.size();
  fmt::print("Instrumented {}{}. Next, with the program's own arguments:\n  dp-hybrid run -- {}\n",
             joinWords(names), unlisted > 0 ? fmt::format(" and {} more", unlisted) : "",
             joinWords({names.data(), 1}));
}

void setFocus(const Command& parts) {
  const std::string focus = fmt::format("{}", fmt::join(parts, ","));
  if (parseFocus(focus).empty()) throw Error("--focus needs a function, or a loop as FILE:LINE");
  setenv(kFocusVariable, focus.c_str(), 1);
}

void build(const Command& command) {
  const BuildSystem system =
      command.empty() ? detectBuildSystem()
                      : BuildSystem{joinWords(command), false, [&] { runChecked(command); }};
  fmt::print(stderr, "dp-hybrid: building with {}\n", system.name);
  const fs::path logFile = prepare(system);
  buildInstrumented(system, logFile);

  const BuildLog log = readBuildLog(logFile);
  if (!log.compiledSource)
    throw Error("the build compiled no C or C++ source, so nothing is instrumented.\n"
                "If it found nothing to do, clean it first or name a target: "
                "dp-hybrid build -- make TARGET\n"
                "If its compiler is not gcc or clang, replace it: "
                "dp-hybrid build -- make CC=dp-hybrid-cc CXX=dp-hybrid-c++");
  const std::vector<fs::path> programs = ranked(log.programs);
  rememberPrograms(programs);
  printNextStep(programs);
}

} // namespace

void addBuildCommand(CLI::App& app, int& status) {
  CLI::App* subcommand =
      app.add_subcommand("build", "Build the project in this folder with instrumentation");
  auto command = std::make_shared<Command>();
  subcommand->add_option("CMD", *command, "Your own build command, after --");
  subcommand
      ->add_option_function<Command>("--focus", setFocus,
                                     "Profile only this function or loop, and what it calls")
      ->type_name("FUNCTION|FILE:LINE")
      ->allow_extra_args(false);
  subcommand->footer(kExamples);
  subcommand->callback([command, &status] {
    build(commandAfterDashes(*command));
    status = 0;
  });
}

} // namespace dp::cli
