#include "cli/findings.h"

#include "cli/layout.h"
#include "cli/process.h"
#include "cli/run_store.h"
#include "cli/stability.h"
#include "cli/traces.h"
#include "cli/verification_store.h"
#include "model/files.h"
#include "parallel-analysis/loop_rules.h"
#include "parallel-analysis/near_misses.h"
#include "parallel-analysis/task_rules.h"
#include "reports/header_spelling.h"
#include "reports/html.h"
#include "speculation/assessment.h"
#include "speculation/ranking.h"

#include <unistd.h>

namespace dp::cli {
namespace {

namespace fs = std::filesystem;

/// Names files as the user sees them from here, and collects their text.
class SourceCollector {
public:
  SourceCollector(const Profile& profile, Findings& findings)
      : hashes_(profile.sourceHashes), sources_(findings.sources) {}

  void add(LoopFinding& loop) {
    add(loop.where);
    if (loop.proof.hindrance != Hindrance::None) add(loop.proof.where);
    for (Dependence& dependence : loop.dependences) {
      add(dependence.source);
      add(dependence.sink);
    }
    for (Obstacle& obstacle : loop.obstacles) add(obstacle.where);
    for (Reduction& reduction : loop.reductions)
      for (Location& update : reduction.updates) add(update);
  }

  void add(ThreadSharing& sharing) {
    add(sharing.source);
    add(sharing.sink);
  }

  void add(Location& location) {
    const auto [name, isNew] = names_.try_emplace(location.file);
    if (isNew) {
      const fs::path path = location.file;
      name->second = isWithin(path, here_) ? path.lexically_relative(here_) : path;
      std::error_code ignored;
      auto text = fs::is_regular_file(path, ignored) ? readFile(path) : std::nullopt;
      const auto hash = hashes_.find(location.file);
      if (text && (hash == hashes_.end() || hash->second != contentHash(*text))) text.reset();
      sources_[name->second] = std::move(text);
    }
    location.file = name->second;
  }

private:
  const decltype(Profile::sourceHashes)& hashes_;
  decltype(Findings::sources)& sources_;
  fs::path here_ = fs::current_path();
  std::map<std::string, std::string> names_;
};

} // namespace

Findings currentFindings() {
  Findings findings;
  Profile profile;
  RunVerdicts verdicts;
  const std::vector<StoredRun> runs = loadRuns();
  wholeRuns(runs)([&](const Run& run) {
    findings.runs.push_back({run.command, run.complete, run.origin.label, run.origin.focus});
    profile.add(run.profile);
    if (runs.size() > 1) verdicts.add(run.profile, judgeLoops(run.profile));
  });
  findings.accesses = profile.accesses;
  findings.loops = judgeLoops(profile);
  if (runs.size() == 1) verdicts.add(profile, findings.loops);
  std::move(verdicts).fillIn(profile, findings.loops);
  assessSpeculation(wholeRuns(runs), profile, findings.loops);
  addGraphComparisons(runs, findings.loops);
  findings.instructions = profile.instructions;
  findings.regions = judgeRegions(profile, findings.loops, namedMachines().front().forkJoin);
  findings.nest = profile.nest;
  SourceCollector sources(profile, findings);
  for (const ThreadSharing& sharing : profile.sharing)
    sources.add(findings.sharing.emplace_back(sharing));
  for (LoopFinding& loop : findings.loops) sources.add(loop);
  for (Region& region : findings.regions) sources.add(region.where);
  for (Nesting& link : findings.nest) {
    if (!link.outer.file.empty()) sources.add(link.outer);
    sources.add(link.inner);
  }
  SourceLines lines(findings);
  for (LoopFinding& loop : findings.loops) checkHeaderSpelling(loop, lines);
  rankFindings(findings);
  findings.nearMisses = findNearMisses(findings.loops);
  findings.verification = loadVerification(findings);
  return findings;
}

Findings writeReportPage() {
  // Of several runs that end together, the last to get here sees them all.
  const RunStoreLock lock;
  Findings findings = currentFindings();
  replaceFile(reportPage(), renderHtml(findings));
  return findings;
}

void publishReport() {
  fmt::print(stderr, "{}Report: {}\n", renderSummary(writeReportPage(), styleFor(stderr)),
             printable(reportPage().string()));
}

TextStyle styleFor(std::FILE* stream) {
  return {.colour = isatty(fileno(stream)) != 0 && environmentValue("NO_COLOR").empty()};
}

} // namespace dp::cli
