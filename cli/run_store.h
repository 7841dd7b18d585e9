// The runs that are stored in a results folder, one file each. A file's name is the time and then
// the run's id, so names sort by age and stay distinct across machines.
#pragma once

#include "model/profile.h"

#include <filesystem>
#include <span>

namespace dp::cli {

struct StoredRun {
  std::filesystem::path file;
  Run run;
  /// Many runs would not fit in memory, so this one has no samples, and of its profile only the
  /// hashes of the sources.
  bool isOutline = false;

  void reduceToOutline();
};

std::filesystem::path runsFolder();

/// Makes the folder, so that a place that cannot be written fails before the program runs.
void prepareRunStore();

/// Adds a run that has just ended here.
void storeRun(Run run);

/// Oldest first. None if there is no such folder.
std::vector<std::filesystem::path> runFiles(const std::filesystem::path& folder);

std::string idOfRun(const std::filesystem::path& file);

/// Throws an Error that names the file unless it is a run that this release can read.
StoredRun loadRun(const std::filesystem::path& file);

/// All that the folder holds, oldest first. If they are many, they are outlines.
std::vector<StoredRun> loadAllRuns(const std::filesystem::path& folder);

/// The latest of the runs, and the earlier ones of the same build.
std::vector<StoredRun> ofLatestBuild(std::vector<StoredRun> runs);

/// The runs that reports are made of, oldest first. Throws if there are none.
std::vector<StoredRun> loadRuns();

/// Gives them whole, and reads any outlines again for that. The runs must outlive it.
RunSource wholeRuns(std::span<const StoredRun> runs);

/// The translation units that some runs have in common or between them.
class ProfiledBuild {
public:
  /// A unit that the run has in another version, if any.
  [[nodiscard]] std::optional<std::string> conflictWith(const Run& run) const;
  void add(const Run& run) { modules_.insert(run.modules.begin(), run.modules.end()); }
  [[nodiscard]] const decltype(Run::modules)& modules() const { return modules_; }

private:
  decltype(Run::modules) modules_;
};

/// While one lives, no other dp-hybrid reports on these runs or changes them. Adding needs no lock.
class RunStoreLock {
public:
  RunStoreLock();
  RunStoreLock(const RunStoreLock&) = delete;
  RunStoreLock& operator=(const RunStoreLock&) = delete;
  ~RunStoreLock();

private:
  int folder_;
};

} // namespace dp::cli
