// The loop traces in the results folder, one file for each loop.
#pragma once

#include "cli/run_store.h"
#include "model/findings.h"
#include "model/profile.h"
#include "speculation/trace_recorder.h"

#include <filesystem>
#include <optional>

namespace CLI {
class App;
}

namespace dp::cli {

/// What `run` does for `--trace`.
class Tracing {
public:
  void addOptions(CLI::App& command);
  /// Null if no loop is to be traced. Throws if one is named wrongly.
  EventTap* begin();
  /// Stores the traces of the run that has ended.
  void store(const Run& run);
  /// Prints the next command, or throws if a loop never ran.
  void conclude() const;

private:
  std::vector<std::string> places_;
  std::vector<std::string> missing_;
  std::uint64_t limit_ = kDefaultTraceLimit;
  std::optional<TraceRecorder> recorder_;
};

struct StoredTrace {
  LoopTrace trace;
  std::uintmax_t bytes = 0;
};

/// The traces of the latest build: all, or those of one loop.
std::vector<StoredTrace> loadTraces(const std::optional<LoopPlace>& place);

/// Compares the DDGs of those loops that have a trace and bitcode. The result is kept beside the
/// trace, so only the first report waits for it.
void addGraphComparisons(std::span<const StoredRun> runs, std::span<LoopFinding> loops);

/// Where `build` keeps each module's bitcode.
std::filesystem::path bitcodeFolder();

/// Nothing if the bitcode of the loop's module was not kept.
std::optional<Ddg> compileTimeDdg(const LoopTrace& trace);

} // namespace dp::cli
