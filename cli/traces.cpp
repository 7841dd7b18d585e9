#include "cli/traces.h"

#include "cli/layout.h"
#include "cli/process.h"
#include "cli/run_store.h"
#include "cli/simulation_output.h"
#include "cli/words.h"
#include "model/archive.h"
#include "model/error.h"
#include "model/files.h"
#include "reports/phrases.h"
#include "reports/text.h"

#include <CLI/App.hpp>
#include <sys/mman.h>
#include <unistd.h>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

/// A larger trace might not be read back.
constexpr std::uint64_t kHighestTraceLimit = 20'000'000;

fs::path tracesFolder() { return resultsFolder() / "traces"; }

/// Starts with the line, so that other loops' files need not be read.
std::string traceName(const LoopTrace& trace) {
  const Location& at = trace.where;
  return fmt::format("{}-{:016x}.trace", at.line,
                     contentHash(fmt::format("{}:{}:{}", at.file, at.column, trace.ordinal)));
}

Run withOnlyLoop(Run run, const LoopTrace& trace) {
  const auto isOther = [&](const auto& loop) {
    return loop.where != trace.where || loop.ordinal != trace.ordinal;
  };
  std::erase_if(run.profile.loops, isOther);
  std::vector<LoopSample> samples = decodeSamples(run.samples);
  std::erase_if(samples, isOther);
  run.samples = encodeSamples(std::move(samples));
  return run;
}

LoopTrace loadTrace(const fs::path& file) try {
  const auto bytes = fs::is_regular_file(file) ? readFile(file) : std::nullopt;
  if (!bytes) throw Error("it cannot be read");
  return decodeTrace(*bytes);
} catch (const std::runtime_error& fault) {
  throw Error("cannot use the stored trace {}: {}. Delete it, and trace the loop again",
              printable(file.string()), fault.what());
}

std::set<fs::path> traceFiles(const std::string& prefix) {
  std::set<fs::path> files;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(tracesFolder(), missing))
    if (entry.path().extension() == ".trace" &&
        entry.path().filename().native().starts_with(prefix))
      files.insert(entry.path());
  return files;
}

fs::path comparisonFile(fs::path trace) { return trace.replace_extension(".graphs"); }

KeptComparison comparisonFor(const fs::path& file) {
  constexpr std::uint64_t kComparisonFormat = 1;
  KeptComparison kept;
  const std::optional<std::string> bytes = readFile(comparisonFile(file));
  if (bytes && unarchiveTagged(*bytes, kComparisonFormat, kept)) return kept;
  const LoopTrace trace = loadTrace(file);
  kept = {trace.where, trace.module};
  if (const std::optional<Ddg> compileTime = compileTimeDdg(trace)) {
    const Simulation result = simulateTrace(trace, compileTime, namedMachines().front());
    kept.hasBitcode = true;
    kept.graphs = {result.oracle->edges, *compileTime, result.oracle->speedUps,
                   result.compileTime->speedUps};
  }
  replaceFile(comparisonFile(file), archived(kComparisonFormat, kept));
  return kept;
}

} // namespace

void Tracing::addOptions(CLI::App& command) {
  command.add_option("--trace", places_, "Also record this loop, for `simulate`; may be repeated")
      ->type_name("FILE:LINE")
      ->allow_extra_args(false);
  command
      .add_option("--trace-limit", limit_,
                  fmt::format("The entries at which a trace ends (default: {})", limit_))
      ->check(CLI::Range(std::uint64_t{1}, kHighestTraceLimit));
}

EventTap* Tracing::begin() {
  if (places_.empty()) return nullptr;
  return &recorder_.emplace(std::vector<LoopPlace>(places_.begin(), places_.end()), limit_);
}

void Tracing::store(const Run& run) {
  if (!recorder_) return;
  auto place = places_.begin();
  for (LoopTrace& trace : recorder_->takeTraces()) {
    const std::string& name = *place++;
    if (trace.control.runs.empty()) {
      missing_.push_back(printable(name));
      continue;
    }
    trace.run = encodeRun(withOnlyLoop(run, trace));
    fs::create_directories(tracesFolder());
    fs::remove(comparisonFile(tracesFolder() / traceName(trace)));
    replaceFile(tracesFolder() / traceName(trace), encodeTrace(trace));
  }
}

void Tracing::conclude() const {
  if (!recorder_) return;
  if (!missing_.empty())
    throw Error("the run is stored, but no loop that ran starts at {}, so that has no trace. "
                "`dp-hybrid report` lists those that did",
                listed(missing_));
  fmt::print(stderr, "Traced {}. Next:\n  dp-hybrid simulate{}\n", counted(places_.size(), "loop"),
             places_.size() == 1 ? " " + printable(joinWords(places_)) : "");
}

std::vector<StoredTrace> loadTraces(const std::optional<LoopPlace>& place) {
  ProfiledBuild build;
  for (const StoredRun& stored : ofLatestBuild(loadAllRuns(runsFolder()))) build.add(stored.run);
  std::vector<StoredTrace> traces;
  for (const fs::path& file : traceFiles(place ? fmt::format("{}-", place->line()) : ""))
    if (LoopTrace trace = loadTrace(file);
        (!place || place->names(trace.where)) && !build.conflictWith(decodeRun(trace.run)))
      traces.push_back({std::move(trace), fs::file_size(file)});
  return traces;
}

void addGraphComparisons(std::span<const StoredRun> runs, std::span<LoopFinding> loops) {
  const auto hasRun = [&](std::uint64_t fingerprint) {
    return std::ranges::any_of(runs, [&](const StoredRun& stored) {
      return std::ranges::any_of(stored.run.modules, [&](const auto& module) {
        return module.second.contains(fingerprint);
      });
    });
  };
  for (const fs::path& file : traceFiles("")) {
    try {
      KeptComparison kept = comparisonFor(file);
      const auto loop = std::ranges::find(loops, kept.where, &LoopFinding::where);
      if (!kept.hasBitcode || loop == loops.end() || !hasRun(kept.module)) continue;
      for (Ddg* graph : {&kept.graphs.oracle, &kept.graphs.compileTime})
        for (DdgEdge& edge : *graph)
          for (Location* node : {&edge.source, &edge.sink}) node->file = shownPath(node->file);
      loop->speculation.graphs = std::move(kept.graphs);
    } catch (const std::runtime_error& fault) {
      fmt::print(stderr, "dp-hybrid: the report leaves out a trace: {}\n", fault.what());
    }
  }
}

fs::path bitcodeFolder() {
  const std::string chosen = environmentValue(kBitcodeVariable);
  return fs::absolute(chosen.empty() ? resultsFolder() / "bitcode" : fs::path(chosen));
}

std::optional<Ddg> compileTimeDdg(const LoopTrace& trace) {
  const fs::path own = bitcodeFolder() / bitcodeName(trace.module);
  if (!fs::exists(own)) return std::nullopt;
  Command command{libraryFolder() / "dp-hybrid-ddg", std::to_string(trace.loopInModule), own};
  for (const std::uint64_t module : std::set(trace.modules.begin(), trace.modules.end()))
    if (const fs::path other = bitcodeFolder() / bitcodeName(module);
        other != own && fs::exists(other))
      command.push_back(other);
  const int output = memfd_create("ddg", 0);
  const std::string path = fmt::format("/proc/self/fd/{}", output);
  const int status = shellStatus(waitFor(spawn(command, {.output = path})));
  const std::string bytes = readFile(path).value_or("");
  close(output);
  if (status != 0)
    throw Error("cannot make the compile-time DDG from the bitcode in {} (status {}). Build again, "
                "or delete that folder to simulate without it",
                printable(bitcodeFolder().string()), status);
  return unarchived<Ddg>(bytes);
}

} // namespace dp::cli
