#include "cli/commands.h"
#include "cli/findings.h"
#include "cli/layout.h"
#include "cli/run_store.h"
#include "cli/words.h"
#include "model/error.h"
#include "model/files.h"
#include "reports/phrases.h"

#include <CLI/App.hpp>

#include <algorithm>
#include <ctime>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

constexpr const char* kRunsExamples = R"(Examples:
  dp-hybrid runs                         # lists them
  dp-hybrid runs label 5f0c91d2 sparse
  dp-hybrid runs remove sparse 07be44a1  # by label or by id
  dp-hybrid runs remove --old)";

/// Unlike reports, these commands go on past a run that they cannot read: they can remove it.
struct ListedRun {
  fs::path file;
  std::optional<Run> run;
  bool current = false;
};

std::vector<ListedRun> surveyRuns() {
  std::vector<ListedRun> all;
  std::vector<StoredRun> readable;
  for (const fs::path& file : runFiles(runsFolder())) {
    ListedRun& listed = all.emplace_back(ListedRun{file});
    try {
      readable.emplace_back(loadRun(file)).reduceToOutline();
      listed.run = readable.back().run;
    } catch (const Error& fault) {
      fmt::print(stderr, "dp-hybrid: warning: {}\n", fault.what());
    }
  }
  for (const StoredRun& stored : ofLatestBuild(std::move(readable)))
    std::ranges::lower_bound(all, stored.file, {}, &ListedRun::file)->current = true;
  return all;
}

std::string localTime(std::time_t seconds) {
  std::tm parts{};
  char text[64];
  if (localtime_r(&seconds, &parts) == nullptr) return "?";
  return {text, std::strftime(text, sizeof text, "%F %T", &parts)};
}

using RunRow = std::array<std::string, 7>;

RunRow rowOf(const ListedRun& listed) {
  if (!listed.run) return {idOfRun(listed.file), "", "", "", "unreadable"};
  const Run& run = *listed.run;
  const char* state = !listed.current ? "old" : run.complete ? "complete" : "incomplete";
  return {idOfRun(listed.file),
          localTime(run.origin.ended),
          run.origin.host,
          std::to_string(run.origin.status),
          state,
          run.origin.label,
          joinWords(run.command)};
}

void listRuns() {
  std::vector<RunRow> rows{{"ID", "ENDED", "HOST", "STATUS", "STATE", "LABEL", "COMMAND"}};
  std::ranges::transform(surveyRuns(), std::back_inserter(rows), rowOf);
  if (rows.size() == 1)
    return fmt::print(stderr, "There are no runs in {}.\n", printable(resultsFolder().string()));
  std::array<std::size_t, std::tuple_size_v<RunRow>> widths{};
  for (RunRow& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = row[column].empty() ? "-" : printable(row[column]);
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  for (const RunRow& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column)
      fmt::print("{:{}}  ", row[column], widths[column]);
    fmt::print("{}\n", row.back());
  }
}

std::vector<ListedRun> runsNamed(const std::string& name, const std::vector<ListedRun>& all) {
  std::vector<ListedRun> found;
  std::ranges::copy_if(all, std::back_inserter(found), [&](const ListedRun& listed) {
    return !name.empty() &&
           (idOfRun(listed.file) == name || (listed.run && listed.run->origin.label == name));
  });
  if (found.empty())
    throw Error("no run has the id or label `{}`. `dp-hybrid runs` lists them", printable(name));
  return found;
}

struct RunsOptions {
  std::vector<std::string> names;
  std::string name;
  std::string label;
  bool old = false;
  bool all = false;
};

void labelRuns(const RunsOptions& options) {
  const RunStoreLock lock;
  for (const ListedRun& listed : runsNamed(options.name, surveyRuns())) {
    Run run = loadRun(listed.file).run;
    run.origin.label = options.label;
    replaceFile(listed.file, encodeRun(run));
  }
}

void removeRuns(const RunsOptions& options) {
  const RunStoreLock lock;
  const std::vector<ListedRun> all = surveyRuns();
  std::set<fs::path> chosen;
  for (const std::string& name : options.names)
    for (const ListedRun& listed : runsNamed(name, all)) chosen.insert(listed.file);
  for (const ListedRun& listed : all)
    if (options.all || (options.old && listed.run && !listed.current)) chosen.insert(listed.file);
  for (const fs::path& file : chosen) fs::remove(file);
  fmt::print(stderr, "Removed {}.\n", counted(chosen.size(), "run"));
}

/// The page must not go on showing what has changed.
void refreshPage() try { writeReportPage(); } catch (const Error&) {
  // No run is left, or an unreadable one, which has had its warning.
  fs::remove(reportPage());
}

} // namespace

void addRunsCommand(CLI::App& app, int& /*status*/) {
  const auto options = std::make_shared<RunsOptions>();
  CLI::App* command = app.add_subcommand("runs", "List, label or remove the stored runs");
  command->require_subcommand(0, 1);
  command->footer(kRunsExamples);
  command->add_subcommand("list", "List the runs, oldest first (the default)")->callback(listRuns);
  command->callback([command] {
    if (command->get_subcommands().empty()) listRuns();
  });

  CLI::App* label = command->add_subcommand("label", "Give a run a label");
  label->add_option("RUN", options->name, "Its id, or its label so far")->required();
  label->add_option("LABEL", options->label, "Any text; '' for none")->required();
  label->callback([options] {
    labelRuns(*options);
    refreshPage();
  });

  CLI::App* remove = command->add_subcommand("remove", "Delete runs");
  remove->add_option("RUN", options->names, "Their ids or labels");
  remove->add_flag("--old", options->old, "Those of earlier builds, which reports leave out");
  remove->add_flag("--all", options->all, "Every run");
  remove->callback([options] {
    if (options->names.empty() && !options->old && !options->all)
      throw Error("name the runs to remove by id or label, or give --old or --all");
    removeRuns(*options);
    refreshPage();
  });
}

} // namespace dp::cli
