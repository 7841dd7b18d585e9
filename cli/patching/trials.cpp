// All changes are tried together, and halved only to find one at fault. Timers around each change
// measure them all from two builds. The last measurement is of the sources just as the diff has
// them.
#include "cli/patching/trials.h"

#include "cli/layout.h"
#include "model/files.h"
#include "reports/phrases.h"
#include "reports/source_lines.h"
#include "reports/text.h"

#include <algorithm>
#include <fstream>

namespace dp::cli {

namespace fs = std::filesystem;

using patch::Change;
using patch::Changes;

namespace {

/// Results are also checked with this many threads, however few cores there are.
constexpr unsigned kCheckingThreads = 4;
/// Short runs are repeated until they have taken this long.
constexpr double kLeastTimedSeconds = 0.6;
constexpr unsigned kMostRepeats = 30;
constexpr double kNanoseconds = 1e9;

struct Variant {
  Flavour flavour;
  Texts texts;
};

/// The least of several runs.
struct Timing {
  double seconds = 1e300;
  std::map<std::size_t, double> byChange;
};

void progress(std::string_view text) { fmt::print(stderr, "dp-hybrid: {}\n", text); }

Environment withThreads(unsigned threads) {
  Environment environment{{"OMP_NUM_THREADS", std::to_string(threads)}};
  if (threads > availableCores()) environment["OMP_WAIT_POLICY"] = "passive";
  return environment;
}

class Trials {
public:
  Trials(const Findings& findings, const Scratch& scratch, Rebuilder& rebuilder, Reruns& reruns,
         const VerifyOptions& options)
      : findings_(findings), scratch_(scratch), rebuilder_(rebuilder), reruns_(reruns),
        options_(options), verification_{.threads = options.threads} {}

  TrialResults run(Proposal& proposal) && {
    progress("building and running the plain program");
    learnPlainOutput();
    Changes kept = rightChanges(proposal);
    if (!kept.empty()) progress("timing each change");
    if (!kept.empty()) keepFaster(kept);
    if (!kept.empty()) progress("timing the whole program");
    if (!kept.empty()) measureWhole(kept);
    addNotes(kept);
    return {std::move(kept), std::move(verification_)};
  }

private:
  MeasuredChange& entryOf(const Change& change) {
    std::vector<MeasuredChange>& entries = verification_.changes;
    const auto entry = std::ranges::find_if(entries, [&](const MeasuredChange& each) {
      return each.where == change.where && each.directive == change.directive;
    });
    return entry != entries.end() ? *entry
                                  : entries.emplace_back(change.where, change.function,
                                                         change.directive, change.speedUp);
  }

  /// One that is wrong makes room for those that nest with it.
  Changes rightChanges(Proposal& proposal) {
    constexpr unsigned kMostPlans = 3;
    const auto reject = [&](const Change& change, const std::string& fault) {
      entryOf(change).dropped = fault;
      proposal.withdraw(change, fault);
    };
    Changes kept;
    for (unsigned plans = 0; plans < kMostPlans; ++plans) {
      const Changes changes = proposal.plan().changes;
      if (std::ranges::equal(changes, kept, {}, &Change::edits, &Change::edits)) break;
      for (const Change& change : kept) entryOf(change).dropped = "another took its place";
      for (const Change& change : changes) entryOf(change).dropped.clear();
      progress(fmt::format("checking the results of {}", counted(changes.size(), "change")));
      kept = sift(changes, [&](const Changes& some) { return wrongResult(some); }, reject);
      if (!kept.empty()) progress("checking for races");
      kept = sift(kept, [&](const Changes& some) { return race(some); }, reject);
    }
    std::ranges::stable_sort(verification_.changes, {}, &MeasuredChange::where);
    return kept;
  }

  void dropAll(Changes& changes, const std::string& reason) {
    for (const Change& change : changes) entryOf(change).dropped = reason;
    changes.clear();
  }

  [[nodiscard]] Variant variantOf(const Changes& changes, bool patched, bool timed) const {
    patch::Edits edits = patched ? editsOf(changes) : patch::Edits();
    if (timed) std::ranges::move(timersOf(changes), std::back_inserter(edits));
    return {{Toolchain::Own, patched ? Command{"-fopenmp"} : Command(), timed},
            editedFiles(findings_, edits)};
  }

  void install(const Variant& variant) {
    if (const Fault fault = rebuilder_.install(variant.flavour, variant.texts))
      throw Error("cannot build the program in a scratch folder: {}", printable(*fault));
  }

  [[nodiscard]] double timeLimit(double slowdown) const {
    constexpr double kPatience = 30;
    return kPatience + slowdown * plainSeconds_;
  }

  void learnPlainOutput() {
    install({});
    Observation first = reruns_.observeFirst();
    plainSeconds_ = first.seconds;
    expected_.emplace(std::move(first.outputs));
    expected_->allowFor(reruns_.observe({}, 0).outputs);
    // LD_PRELOAD cannot hold every path that an installation may have.
    const fs::path clock = scratch_.folder() / "clock.so";
    fs::copy_file(libraryFolder() / "libdp-hybrid-clock.so", clock);
    const Observation hurried = reruns_.observe({{"LD_PRELOAD", clock}}, timeLimit(3));
    if (!hurried.timedOut) expected_->allowFor(hurried.outputs);
  }

  [[nodiscard]] double toleranceFor(const Changes& changes) const {
    return std::ranges::any_of(changes, &Change::reordersRounding) ? options_.tolerance : 0;
  }

  [[nodiscard]] Fault judge(const Observation& seen, const Changes& changes) const {
    if (seen.timedOut) return "the program hangs, or takes over 20 times as long";
    const Fault difference = expected_->differenceIn(seen.outputs, toleranceFor(changes));
    return difference ? Fault("the result changes: " + scratch_.shown(*difference)) : std::nullopt;
  }

  Fault wrongResult(const Changes& changes) {
    const Variant variant = variantOf(changes, true, true);
    if (const Fault fault = rebuilder_.install(variant.flavour, variant.texts)) {
      // Without OpenMP's library, no change is to blame.
      install(variantOf({}, true, false));
      return "it does not build: " + *fault;
    }
    for (const unsigned threads : std::set{options_.threads, kCheckingThreads})
      if (Fault fault = judge(reruns_.observe(withThreads(threads), timeLimit(20)), changes))
        return fault;
    return usedScratchValue(changes);
  }

  Fault usedScratchValue(const Changes& changes) {
    patch::Edits edits = editsOf(changes, &Change::poison);
    if (edits.empty()) return std::nullopt;
    std::ranges::move(editsOf(changes), std::back_inserter(edits));
    Fault fault = rebuilder_.install({Toolchain::Own, {"-fopenmp"}}, editedFiles(findings_, edits));
    if (!fault)
      fault = judge(reruns_.observe(withThreads(options_.threads), timeLimit(20)), changes);
    return fault ? Fault("with garbage in its scratch space, " + *fault) : std::nullopt;
  }

  /// What ThreadSanitizer says of the program with these changes, if anything.
  Fault sanitizerReport(const Changes& changes) {
    const Flavour flavour{Toolchain::Clang,
                          {"-fopenmp", "-fsanitize=thread", "-O1", "-gline-tables-only"}};
    if (const Fault fault = rebuilder_.install(flavour, editedFiles(findings_, editsOf(changes))))
      return "it does not build with ThreadSanitizer: " + *fault;
    const fs::path logs = scratch_.folder() / "races";
    fs::remove_all(logs);
    fs::create_directory(logs);
    Environment environment = withThreads(std::max(options_.threads, kCheckingThreads));
    environment["OMP_TOOL_LIBRARIES"] =
        fs::canonical(DP_HYBRID_CLANG).parent_path().parent_path() / "lib/libarcher.so";
    environment["TSAN_OPTIONS"] =
        fmt::format("log_path='{}/log' halt_on_error=1 ignore_noninstrumented_modules=1 "
                    "report_thread_leaks=0 report_signal_unsafe=0 detect_deadlocks=0 "
                    "allocator_may_return_null=1",
                    logs.string());
    if (reruns_.observe(environment, timeLimit(500)).timedOut)
      return "it does not end under ThreadSanitizer";
    for (const fs::path& log : fs::directory_iterator(logs)) {
      const std::string text = readFile(log).value_or("");
      for (const std::string_view line : splitLines(text))
        if (line.starts_with("SUMMARY: ") || line.starts_with("FATAL: "))
          return scratch_.shown(
              std::string(line.substr(line.find(' ') + 1, line.find(" in ") - line.find(' ') - 1)));
    }
    return std::nullopt;
  }

  Fault race(const Changes& changes) {
    if (plainReport_.value_or(std::nullopt)) return std::nullopt;
    const Fault report = sanitizerReport(changes);
    if (report && !plainReport_) plainReport_ = sanitizerReport({});
    return report && !*plainReport_ ? report : std::nullopt;
  }

  Fault timeOnce(const Variant& variant, const Changes& changes, Timing& timing) {
    install(variant);
    const fs::path file = scratch_.folder() / "times";
    fs::remove(file);
    Environment environment = withThreads(options_.threads);
    environment["DP_HYBRID_TIMES"] = file;
    const Observation seen = reruns_.observe(environment, timeLimit(20));
    timing.seconds = std::min(timing.seconds, seen.seconds);
    std::map<std::size_t, double> sums;
    std::ifstream times(file);
    for (std::pair<std::size_t, double> entry; times >> entry.first >> entry.second;)
      sums[entry.first] += entry.second;
    for (const auto& [change, sum] : sums) {
      double& least = timing.byChange[change];
      least = least > 0 ? std::min(least, sum) : sum;
    }
    if (variant.flavour.flags.empty()) expected_->allowFor(seen.outputs);
    return judge(seen, changes);
  }

  /// The two take turns, so that a busy spell hits both. A wrong result drops all the changes.
  std::pair<Timing, Timing> compare(Changes& changes, bool timed,
                                    std::pair<Timing, Timing> timings = {}) {
    const Variant plain = variantOf(changes, false, timed);
    const Variant patched = variantOf(changes, true, timed);
    for (unsigned done = 0; done < options_.repeats ||
                            (done < kMostRepeats && done * plainSeconds_ < kLeastTimedSeconds);
         ++done) {
      timeOnce(plain, changes, timings.first);
      if (const Fault fault = timeOnce(patched, changes, timings.second)) {
        dropAll(changes, "in some runs, with all changes made, " + *fault);
        break;
      }
    }
    return timings;
  }

  /// A spell in which the cores are taken can outlast a few runs, so a change that should gain much
  /// gets more before it is dropped.
  std::pair<Timing, Timing> timeEach(Changes& changes) {
    constexpr unsigned kMostTries = 4;
    constexpr double kLargeGain = 0.1;
    std::pair<Timing, Timing> timings;
    const auto disappoints = [&](const Change& change) {
      const std::size_t number = &change - changes.data();
      return change.gain() >= kLargeGain &&
             timings.first.byChange[number] < kLeastSpeedUp * timings.second.byChange[number];
    };
    unsigned tries = 0;
    do timings = compare(changes, true, std::move(timings));
    while (++tries < kMostTries && std::ranges::any_of(changes, disappoints));
    return timings;
  }

  void keepFaster(Changes& changes) {
    auto [plain, patched] = timeEach(changes);
    Changes faster;
    for (std::size_t number = 0; number < changes.size(); ++number) {
      MeasuredChange& entry = entryOf(changes[number]);
      if (plain.byChange[number] > 0 && patched.byChange[number] > 0)
        entry.measured = plain.byChange[number] / patched.byChange[number];
      if (entry.measured >= kLeastSpeedUp) {
        faster.push_back(changes[number]);
        timedGain_ +=
            (plain.byChange[number] - patched.byChange[number]) / kNanoseconds / plain.seconds;
      } else if (entry.measured > 0)
        entry.dropped = entry.measured < 1 ? "it is slower" : "it gains too little";
      else
        entry.dropped = "it could not be timed: the command does not reach it in the rebuilt "
                        "program, or does not end normally";
    }
    changes = std::move(faster);
  }

  /// A change that forks often passes its data to and from sequential code, which the timers do
  /// not see slowing down. So where the whole falls short of them, it is tried without such
  /// changes.
  std::pair<Timing, Timing> dropFineGrained(Changes& changes) {
    constexpr double kFineGrained = 0.25;
    constexpr double kShortfall = 0.5;
    std::pair<Timing, Timing> best = compare(changes, false);
    const auto speedUp = [](const auto& timings) {
      return timings.first.seconds / timings.second.seconds;
    };
    if (changes.empty() || 1 - 1 / speedUp(best) >= kShortfall * timedGain_) return best;
    const double most = std::ranges::max(changes, {}, &Change::forks).forks;
    const auto isFine = [&](const Change& change) { return change.forks > kFineGrained * most; };
    Changes coarse = changes;
    std::erase_if(coarse, isFine);
    if (coarse.empty()) return best;
    auto timings = compare(coarse, false);
    if (!coarse.empty() && speedUp(timings) <= speedUp(best)) return best;
    for (const Change& change : changes)
      if (isFine(change)) entryOf(change).dropped = "the whole program is faster without it";
    changes = std::move(coarse);
    return timings;
  }

  void measureWhole(Changes& changes) {
    const auto [plain, patched] = dropFineGrained(changes);
    if (!changes.empty() && plain.seconds < kLeastSpeedUp * patched.seconds)
      dropAll(changes,
              fmt::format("the whole program gains too little ({:.3g} s, against {:.3g} s)",
                          patched.seconds, plain.seconds));
    if (changes.empty()) return;
    verification_.predicted = predictedSpeedUp(changes, options_.threads);
    verification_.plainSeconds = plain.seconds;
    verification_.patchedSeconds = patched.seconds;
  }

  void addNotes(const Changes& kept) {
    std::vector<std::string>& notes = verification_.notes;
    const double tolerance = toleranceFor(kept);
    if (!kept.empty())
      notes.push_back(
          "The exit status, stdout, stderr and written files are the same" +
          (tolerance == 0
               ? "."
               : fmt::format(". A reduction reorders rounding, so decimal numbers may differ by "
                             "{:g} of their value, by {:g}, or by one in their last digit.",
                             tolerance, patch::kAbsoluteTolerance)));
    if (const std::vector<std::string> aside = expected_->setAside(); !aside.empty())
      notes.push_back(fmt::format("Set aside, since plain runs differ there too: {}.",
                                  scratch_.shown(listed(aside, 4))));
    if (const Fault report = plainReport_.value_or(std::nullopt))
      notes.push_back(fmt::format(
          "Races were not checked, since the plain program fails that check too: {}.", *report));
    else if (!kept.empty())
      notes.emplace_back("ThreadSanitizer and Archer found no race.");
  }

  const Findings& findings_;
  const Scratch& scratch_;
  Rebuilder& rebuilder_;
  Reruns& reruns_;
  const VerifyOptions& options_;
  Verification verification_;
  std::optional<patch::ExpectedOutput> expected_;
  double plainSeconds_ = 0;
  double timedGain_ = 0; ///< The share of the time that the timers saw the kept changes save.
  std::optional<Fault> plainReport_; ///< Asked for only once a patched program has one.
};

} // namespace

TrialResults tryChanges(const Findings& findings, Proposal& proposal, const Scratch& scratch,
                        Rebuilder& rebuilder, Reruns& reruns, const VerifyOptions& options) {
  return Trials(findings, scratch, rebuilder, reruns, options).run(proposal);
}

} // namespace dp::cli
