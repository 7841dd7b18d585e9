#include "cli/run_store.h"

#include "cli/layout.h"
#include "model/error.h"
#include "model/files.h"
#include "parallel-analysis/for_each_index.h"
#include "reports/text.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <random>
#include <ranges>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

/// So many runs are in memory at once.
constexpr std::size_t kWholeRuns = 16;

/// Remembers the files that it has hashed, since a thousand runs may name the same ones.
class SourcesOnDisk {
public:
  bool match(const Run& run) {
    return std::ranges::all_of(run.profile.sourceHashes, [&](const auto& source) {
      const auto [known, isNew] = hashes_.try_emplace(source.first);
      if (isNew) known->second = hashOfFile(source.first);
      return known->second == source.second;
    });
  }

private:
  std::map<std::string, std::optional<std::uint64_t>> hashes_;
};

} // namespace

void StoredRun::reduceToOutline() {
  run.profile = {.sourceHashes = std::move(run.profile.sourceHashes)};
  // Assigning an empty string would keep its buffer.
  std::exchange(run.samples, {});
  isOutline = true;
}

fs::path runsFolder() { return resultsFolder() / "runs"; }

void prepareRunStore() {
  // A limit on the size of files must give an error, like a full disk, and not end this process.
  std::signal(SIGXFSZ, SIG_IGN);
  std::error_code fault;
  fs::create_directories(runsFolder(), fault);
  if (!fault && access(runsFolder().c_str(), W_OK) != 0)
    fault.assign(errno, std::generic_category());
  if (fault)
    throw Error("cannot store results in {}: {}. Set DP_HYBRID_DIR to a folder that you can write",
                runsFolder().string(), fault.message());
}

void storeRun(Run run) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  utsname machine{};
  uname(&machine);
  run.origin.host = machine.nodename;
  run.origin.ended = std::chrono::floor<std::chrono::seconds>(now).count();
  replaceFile(runsFolder() / fmt::format("{:020}-{:08x}.run", now.count(), std::random_device()()),
              encodeRun(run));
}

std::vector<fs::path> runFiles(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code fault;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, fault))
    if (entry.path().extension() == ".run") files.push_back(entry.path());
  if (fault && fault != std::errc::no_such_file_or_directory)
    throw Error("cannot read {}: {}", printable(folder.string()), fault.message());
  std::ranges::sort(files);
  return files;
}

std::string idOfRun(const fs::path& file) {
  const std::string name = file.stem();
  return name.substr(name.rfind('-') + 1);
}

StoredRun loadRun(const fs::path& file) try {
  const auto bytes = fs::is_regular_file(file) ? readFile(file) : std::nullopt;
  if (!bytes) throw Error("it cannot be read");
  return {file, decodeRun(*bytes)};
} catch (const Error& fault) {
  throw Error("cannot use the stored run {}: {}. Move it away to go on with the others",
              printable(file.string()), fault.what());
}

std::vector<StoredRun> loadAllRuns(const fs::path& folder) {
  const std::vector<fs::path> files = runFiles(folder);
  std::vector<StoredRun> runs(files.size());
  forEachIndex(files.size(), [&](std::size_t index) {
    runs[index] = loadRun(files[index]);
    if (files.size() > kWholeRuns) runs[index].reduceToOutline();
  });
  return runs;
}

RunSource wholeRuns(std::span<const StoredRun> runs) {
  return [runs](const std::function<void(const Run&)>& visit) {
    for (std::size_t first = 0; first < runs.size(); first += kWholeRuns) {
      const auto group = runs.subspan(first, std::min(kWholeRuns, runs.size() - first));
      std::vector<Run> read(group.size());
      forEachIndex(group.size(), [&](std::size_t index) {
        if (group[index].isOutline) read[index] = loadRun(group[index].file).run;
      });
      for (std::size_t index = 0; index < group.size(); ++index)
        visit(group[index].isOutline ? read[index] : group[index].run);
    }
  };
}

std::vector<StoredRun> ofLatestBuild(std::vector<StoredRun> runs) {
  SourcesOnDisk sources;
  // An older run of another program shares no unit with the latest, so only its sources can tell.
  const bool sourcesTell = !runs.empty() && sources.match(runs.back().run);
  ProfiledBuild build;
  std::vector<StoredRun> kept;
  for (StoredRun& stored : std::views::reverse(runs)) {
    if (build.conflictWith(stored.run) || (sourcesTell && !sources.match(stored.run))) continue;
    build.add(stored.run);
    kept.push_back(std::move(stored));
  }
  std::ranges::reverse(kept);
  return kept;
}

std::vector<StoredRun> loadRuns() {
  std::vector<StoredRun> runs = ofLatestBuild(loadAllRuns(runsFolder()));
  if (runs.empty())
    throw Error("there are no runs in {}. Make one with `dp-hybrid run -- ./PROGRAM`",
                resultsFolder().string());
  return runs;
}

std::optional<std::string> ProfiledBuild::conflictWith(const Run& run) const {
  for (const auto& [source, versions] : run.modules)
    if (const auto known = modules_.find(source);
        known != modules_.end() && known->second != versions)
      return source;
  return std::nullopt;
}

// Some network file systems have no locks. The worst that follows is a report that lacks a run.
RunStoreLock::RunStoreLock() : folder_(open(runsFolder().c_str(), O_RDONLY | O_CLOEXEC)) {
  TEMP_FAILURE_RETRY(flock(folder_, LOCK_EX));
}

RunStoreLock::~RunStoreLock() { close(folder_); }

} // namespace dp::cli
