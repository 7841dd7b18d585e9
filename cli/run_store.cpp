#include "cli/run_store.h"

#include "cli/layout.h"
#include "model/error.h"
#include "model/files.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

namespace dp::cli {
namespace {

namespace fs = std::filesystem;

fs::path runsFolder() { return resultsFolder() / "runs"; }

Run loadRun(const fs::path& path) try {
  const std::optional<std::string> bytes = readFile(path);
  if (!bytes) throw Error("it cannot be read");
  return decodeRun(*bytes);
} catch (const Error& fault) {
  throw Error("cannot use the stored run {}: {}. Move it away to report on the others",
              path.string(), fault.what());
}

/// Whether the run agrees with the others on every translation unit that they share.
bool joinsBuild(const Run& run, decltype(Run::modules)& build) {
  const bool agrees = std::ranges::all_of(run.modules, [&](const auto& module) {
    const auto known = build.find(module.first);
    return known == build.end() || known->second == module.second;
  });
  if (agrees) build.insert(run.modules.begin(), run.modules.end());
  return agrees;
}

} // namespace

void prepareRunStore() {
  std::error_code fault;
  fs::create_directories(runsFolder(), fault);
  if (!fault && access(runsFolder().c_str(), W_OK) != 0)
    fault.assign(errno, std::generic_category());
  if (fault)
    throw Error("cannot store results in {}: {}. Set DP_HYBRID_DIR to a folder that you can write",
                runsFolder().string(), fault.message());
}

void storeRun(const Run& run) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  replaceFile(runsFolder() / fmt::format("{:020}-{}.run", now.count(), getpid()), encodeRun(run));
}

std::vector<Run> loadRuns() {
  std::set<fs::path, std::greater<>> latestFirst;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(runsFolder(), missing))
    if (entry.path().extension() == ".run") latestFirst.insert(entry.path());
  if (latestFirst.empty())
    throw Error("there are no runs in {}. Make one with `dp-hybrid run -- ./PROGRAM`",
                resultsFolder().string());

  std::vector<Run> runs;
  decltype(Run::modules) build;
  for (const fs::path& path : latestFirst)
    if (Run run = loadRun(path); joinsBuild(run, build)) runs.push_back(std::move(run));
  std::ranges::reverse(runs);
  return runs;
}

} // namespace dp::cli
