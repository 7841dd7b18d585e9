#include "cli/commands.h"
#include "cli/run_store.h"
#include "cli/simulation_output.h"
#include "cli/traces.h"
#include "cli/words.h"
#include "model/error.h"
#include "parallel-analysis/loop_rules.h"
#include "reports/text.h"
#include "speculation/assessment.h"

#include <CLI/App.hpp>

namespace dp::cli {
namespace {

constexpr const char* kSimulateExamples = R"(Examples:
  dp-hybrid run --trace lz.c:80 -- ./prog in.txt
  dp-hybrid simulate lz.c:80 --cores 8 --set signal=200
  dp-hybrid simulate                                 # every traced loop, side by side
  dp-hybrid simulate --print-machine > mine.machine  # edit it, then:
  dp-hybrid simulate --windows --machine mine.machine)";

struct SimulateOptions {
  std::string loop;
  std::string machine = namedMachines().front().name;
  unsigned cores = 0;
  std::vector<std::string> costs;
  std::string format = "text";
  bool windows = false;
  bool printMachine = false;
};

Machine chosenMachine(const SimulateOptions& options) try {
  Machine machine = loadMachine(options.machine);
  for (const std::string& cost : options.costs) setCost(machine, cost);
  if (options.cores != 0) machine.cores = options.cores;
  return machine;
} catch (const Error& fault) {
  throw Error("{}", printable(fault.what()));
}

std::vector<Simulation> fromTraces(const std::optional<LoopPlace>& place, const Machine& machine) {
  std::vector<Simulation> results;
  for (const auto& [trace, bytes] : loadTraces(place)) {
    results.push_back(simulateTrace(trace, compileTimeDdg(trace), machine));
    results.back().traceBytes = bytes;
  }
  if (results.empty())
    throw Error("this build has no trace{}. Record one with `dp-hybrid run --trace {} -- PROG`, or "
                "add --windows to model the samples that every run keeps",
                place ? " of " + printable(place->text()) : "",
                place ? printable(joinWords({&place->text(), 1})) : "FILE:LINE");
  return results;
}

std::vector<Simulation> fromWindows(const std::optional<LoopPlace>& place, const Machine& machine) {
  const std::vector<StoredRun> runs = loadRuns();
  Profile profile;
  wholeRuns(runs)([&](const Run& run) { profile.add(run.profile); });
  std::vector<LoopFinding> loops = judgeLoops(profile);
  assessSpeculation(wholeRuns(runs), profile, loops, machine);
  std::vector<Simulation> results;
  for (LoopFinding& loop : loops)
    if (place ? place->names(loop.where) : !loop.speculation.predictions.empty())
      results.push_back({std::move(loop)});
  if (results.empty() && place)
    throw Error("no loop that ran starts at {}. `dp-hybrid report` lists those that did",
                printable(place->text()));
  if (results.empty()) throw Error("no loop of the stored runs can be modelled");
  return results;
}

std::string simulate(const SimulateOptions& options) {
  const Machine machine = chosenMachine(options);
  if (options.printMachine) return describeMachine(machine);
  std::optional<LoopPlace> place;
  if (!options.loop.empty()) place.emplace(options.loop);
  std::vector<Simulation> results =
      options.windows ? fromWindows(place, machine) : fromTraces(place, machine);
  std::ranges::stable_sort(results, std::greater(),
                           [](const Simulation& result) { return result.loop.coverage; });
  if (options.format == "json") return simulationsAsJson(results, machine);
  return place ? simulationsInFull(results, machine) : simulationsInBrief(results, machine);
}

} // namespace

void addSimulateCommand(CLI::App& app, int& /*status*/) {
  const auto options = std::make_shared<SimulateOptions>();
  CLI::App* command = app.add_subcommand("simulate", "Replay traced loops on a modelled machine");
  command->add_option("loop", options->loop, "The loop at FILE:LINE (default: all, in brief)");
  command->add_option("-m,--machine", options->machine,
                      "hardware-tls (the default), software-tls, multicore, or a file");
  command->add_option("-c,--cores", options->cores, "The cores to choose the strategy for")
      ->check(CLI::Range(2U, kMaxCores));
  command->add_option("--set", options->costs, "Change one of the machine's costs")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command->add_flag("--print-machine", options->printMachine, "Print the machine as a file");
  command->add_flag("--windows", options->windows,
                    "Use the samples that every run keeps, in place of traces");
  command->add_option("-f,--format", options->format, "The format (default: text)")
      ->check(CLI::IsMember({"text", "json"}));
  command->footer(kSimulateExamples);
  command->callback([options] {
    fmt::print("{}", simulate(*options));
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the results");
  });
}

} // namespace dp::cli
