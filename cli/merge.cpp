#include "cli/commands.h"
#include "cli/findings.h"
#include "cli/layout.h"
#include "cli/moved_project.h"
#include "cli/run_store.h"
#include "model/error.h"
#include "model/files.h"
#include "parallel-analysis/for_each_index.h"
#include "reports/phrases.h"

#include <CLI/App.hpp>

#include <algorithm>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

constexpr const char* kMergeExamples = R"(Examples:
  dp-hybrid merge /shared/node1 /shared/node2  # project folders, or their .dp-hybrid
  dp-hybrid merge results-*                    # one DP_HYBRID_DIR for each job of an array)";

/// By the names of their files, which travel with them, and latest first.
using IncomingRuns = std::map<fs::path, StoredRun, std::greater<>>;

std::vector<StoredRun> runsAt(const fs::path& place) {
  if (fs::is_regular_file(place)) return {loadRun(place)};
  if (!fs::is_directory(place)) throw Error("there is no folder {}", printable(place.string()));
  for (const fs::path& folder : {place / ".dp-hybrid" / "runs", place / "runs", place})
    if (fs::is_directory(folder) && !runFiles(folder).empty()) return loadAllRuns(folder);
  throw Error("there are no runs in {}. Name a folder in which `dp-hybrid run` was used, or its "
              ".dp-hybrid",
              printable(place.string()));
}

IncomingRuns collectRuns(const std::set<std::string>& places) {
  IncomingRuns incoming;
  for (const std::string& place : places) {
    std::vector<StoredRun> all = runsAt(place);
    std::size_t older = all.size();
    for (StoredRun& stored : ofLatestBuild(std::move(all))) {
      --older;
      const fs::path name = stored.file.filename().replace_extension(".run");
      stored.reduceToOutline();
      if (!fs::exists(runsFolder() / name)) incoming.try_emplace(name, std::move(stored));
    }
    if (older > 0)
      fmt::print(stderr, "Left out {} of older builds in {}.\n", counted(older, "run"),
                 printable(place));
  }
  return incoming;
}

/// The build that they make up with this folder's runs, in its paths. Throws unless all fit that.
ProfiledBuild adoptRuns(IncomingRuns& incoming) {
  ProfiledBuild build;
  for (const StoredRun& own : ofLatestBuild(loadAllRuns(runsFolder()))) build.add(own.run);
  const bool hasOwnRuns = !build.modules().empty();
  for (auto& [name, stored] : incoming) {
    const bool belongs = moveIntoProject(stored.run, build);
    const auto refusal = [&](const std::string& reason) {
      return Error("cannot merge {}: {}. Nothing was merged", printable(stored.file.string()),
                   reason);
    };
    if (hasOwnRuns && !belongs)
      throw refusal("it is a run of another program, or of another version or other flags");
    if (const auto source = build.conflictWith(stored.run))
      throw refusal(fmt::format("it is a run of another build, in which {} or its flags differ",
                                printable(*source)));
    build.add(stored.run);
  }
  return build;
}

void addRuns(const std::vector<std::string>& places) {
  IncomingRuns incoming = collectRuns({places.begin(), places.end()});
  const ProfiledBuild build = adoptRuns(incoming);
  prepareRunStore();
  std::vector<const IncomingRuns::value_type*> listed;
  for (const auto& entry : incoming) listed.push_back(&entry);
  forEachIndex(listed.size(), [&](std::size_t index) {
    const auto& [name, outline] = *listed[index];
    Run run = loadRun(outline.file).run;
    if (run.modules != outline.run.modules) moveIntoProject(run, build);
    replaceFile(runsFolder() / name, encodeRun(run));
  });
  fmt::print(stderr, "Added {}.\n", counted(incoming.size(), "run"));
}

} // namespace

void addMergeCommand(CLI::App& app, int& /*status*/) {
  const auto places = std::make_shared<std::vector<std::string>>();
  CLI::App* command = app.add_subcommand("merge", "Add runs that were made elsewhere");
  command->add_option("DIR", *places, "Folders with runs, or single .run files")->required();
  command->footer(kMergeExamples);
  command->callback([places] {
    addRuns(*places);
    publishReport();
  });
}

} // namespace dp::cli
