#include "cli/patching/actions.h"

#include "cli/findings.h"
#include "cli/layout.h"
#include "cli/patching/proposal.h"
#include "cli/patching/trials.h"
#include "cli/repeatable_input.h"
#include "cli/run_store.h"
#include "cli/verification_store.h"
#include "cli/words.h"
#include "model/files.h"
#include "reports/phrases.h"

#include <algorithm>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

/// A place that the user named got no change.
constexpr int kRefused = 1;

int statusOf(const patch::Plan& plan, const Command& places) {
  return !places.empty() && !plan.leftAlone.empty() ? kRefused : 0;
}

void printDiff(std::string_view diff) {
  if (std::fwrite(diff.data(), 1, diff.size(), stdout) != diff.size() || std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the diff");
}

void printNothingToDo() {
  fmt::print(stderr,
             "No change would gain. `dp-hybrid report` shows what blocks the heaviest loops; "
             "if the input was small, profile a larger one.\n");
}

void printChange(const patch::Change& change, unsigned cores) {
  constexpr std::size_t kMostRanges = 4;
  std::string text = fmt::format("{} of the work, predicted {} as fast on {} cores.",
                                 percent(change.coverage), times(change.speedUp), cores);
  if (!change.linesNeverRun.empty())
    text += fmt::format(" Check {}, which never ran.", lineList(change.linesNeverRun, kMostRanges));
  printNote(change.where, "patched", text);
}

void applyChanges(const Findings& findings, const patch::Changes& changes) {
  for (const auto& [name, text] : editedFiles(findings, editsOf(changes))) {
    const fs::path file = fs::canonical(name);
    const fs::perms permissions = fs::status(file).permissions();
    replaceFile(file, text);
    fs::permissions(file, permissions);
  }
}

std::vector<Rerun> rerunsFor(const std::vector<StoredRun>& runs, const VerifyOptions& options) {
  const std::string input = options.input.empty() ? "" : fs::absolute(options.input).string();
  if (!options.command.empty())
    return {{options.command, input.empty() ? repeatableInput() : input}};
  std::vector<Rerun> reruns;
  for (const StoredRun& stored : runs) {
    const Run& run = stored.run;
    const bool hasInput =
        fs::exists(run.origin.input) && (input.empty() || run.origin.input != "/dev/null");
    const Rerun rerun{run.command, hasInput || input.empty() ? run.origin.input : input,
                      run.origin.status};
    if (run.complete && std::ranges::count(reruns, rerun) == 0) reruns.push_back(rerun);
  }
  if (reruns.empty())
    throw Error("no stored run came to its end, so there is no result to compare with. Profile one "
                "that does, or give a command: dp-hybrid verify -- PROG ARGS...");
  return reruns;
}

std::vector<Command> commandsOf(const auto& runs) {
  std::vector<Command> commands;
  for (const auto& run : runs)
    if (!run.command.empty()) commands.push_back(run.command);
  return commands;
}

} // namespace

int patchSources(const PatchOptions& options) {
  const Findings findings = currentFindings();
  const std::vector<Binary> binaries = binariesBehind(commandsOf(findings.runs), loadRuns());
  const unsigned cores = options.cores > 0 ? options.cores : availableCores();
  catchInterrupts();
  const Scratch scratch(Scratch::Files::Linked, canConfine());
  const patch::Plan plan =
      Proposal(findings, binaries, scratch, options.places, cores, false).plan();
  printDiff(unifiedDiff(findings, plan.changes, scratch));
  if (options.apply) applyChanges(findings, plan.changes);

  for (const patch::Change& change : plan.changes) printChange(change, cores);
  printLeftAlone(plan);
  if (!plan.changes.empty())
    fmt::print(stderr,
               "Predicted for the program: {} as fast, for inputs like the profiled ones. Compile "
               "and link with -fopenmp.\n{}\n",
               times(predictedSpeedUp(plan.changes, cores)),
               options.apply
                   ? "The files are changed."
                   : "No file is changed. To check and measure the diff: dp-hybrid verify");
  else if (options.places.empty())
    printNothingToDo();
  return statusOf(plan, options.places);
}

int verifyPatch(VerifyOptions options) {
  if (!options.unconfined && !canConfine())
    throw Error("this kernel has no Landlock, so nothing would keep the rerun from writing to your "
                "files by a path that is not among its arguments. If it writes by no such path, "
                "add --unconfined");
  if (options.threads == 0) options.threads = availableCores();
  const Findings findings = currentFindings();
  const std::vector<StoredRun> runs = loadRuns();
  const std::vector<Rerun> commands = rerunsFor(runs, options);
  const std::vector<Binary> binaries = binariesBehind(commandsOf(commands), runs);
  catchInterrupts();
  Scratch scratch(Scratch::Files::Copied, !options.unconfined);
  Proposal proposal(findings, binaries, scratch, options.places, options.threads, true);
  const patch::Plan plan = proposal.plan();
  printLeftAlone(plan);
  const fs::path diffFile = resultsFolder() / "verified.patch";
  if (plan.changes.empty()) {
    fs::remove(diffFile);
    if (options.places.empty()) printNothingToDo();
    return statusOf(plan, options.places);
  }

  Rebuilder rebuilder(scratch, binaries);
  Reruns reruns(scratch, commands);
  const TrialResults results = tryChanges(findings, proposal, scratch, rebuilder, reruns, options);
  const std::string diff = unifiedDiff(findings, results.kept, scratch);
  replaceFile(diffFile, diff);
  storeVerification(results.verification, findings);
  writeReportPage();
  printDiff(diff);
  fmt::print(stderr, "{}Report: {}\n", renderVerification(results.verification, styleFor(stderr)),
             printable(reportPage().string()));
  if (!diff.empty())
    fmt::print(stderr, "Apply the diff, then compile and link with -fopenmp:\n  patch -p1 < {}\n",
               printable(joinWords(Command{diffFile})));
  return statusOf(plan, options.places);
}

} // namespace dp::cli
