#include "reports/blockers.h"

#include "reports/phrases.h"

#include <fmt/format.h>

#include <algorithm>

namespace dp {
namespace {

constexpr std::size_t kDependenceKinds = 3;

/// In the order of DependenceKind, then of ObstacleKind.
constexpr auto kCauses = std::to_array<Cause>({
    {"RAW", Verdict::Sequential, "{} (RAW)", "{} is read after an earlier iteration wrote it",
     "Compute the value from the iteration number, or move the statements that pass it on into a "
     "loop of their own."},
    {"WAR", Verdict::NeedsRenaming, "{} (WAR)",
     "{} is overwritten after an earlier iteration read it",
     "Write to a second copy and swap after the loop; if it is scratch space, give each thread its "
     "own."},
    {"WAW", Verdict::NeedsRenaming, "{} (WAW)", "{} is written by more than one iteration",
     "If it is scratch space, give each thread its own; otherwise keep only the latest iteration's "
     "write."},
    {"early-exit", Verdict::Sequential, "early exit",
     "a `break`, `return` or `goto` can leave the loop",
     "Record the outcome in a flag and test it after the loop, or find the stopping point first."},
    {"uncounted-loop", Verdict::Sequential, "no trip count",
     "the number of iterations is not known when the loop starts",
     "Collect the work items in an array first, then loop over that with a counted `for`."},
    {"bound-written", Verdict::Sequential, "writes its bound {}",
     "the loop writes {}, which its bound or step is computed from",
     "If the bound is not meant to change, copy it into a constant before the loop."},
    {"hidden-state", Verdict::Sequential, "state in {}", "{} keeps state from one call to the next",
     "Move the calls into a loop of their own, or give each iteration its own seed or buffer."},
    {"left-abruptly", Verdict::Sequential, "left abruptly",
     "an exception, `longjmp` or `exit` left the loop",
     "Handle the failure within the iteration, and report it after the loop."},
    {"unknown-call", Verdict::Unknown, "calls {}", "the effects of {} are not known",
     "Build the code that is called with dp-hybrid too, or check by hand that it shares nothing."},
    {"thread-local", Verdict::Unknown, "thread-local {}",
     "{} is thread-local, so each thread would see its own",
     "Check that a copy per thread is what the loop needs, or use an ordinary variable."},
    {"synchronises", Verdict::Unknown, "synchronises on {}",
     "{} is atomic or volatile, and other threads ran", "Profile the program with one thread."},
    {"unseen-readers", Verdict::Unknown, "later reads of {}",
     "{} would need a clause, but not all of its later reads were profiled",
     "Declare it inside the loop, or profile a complete run with all of its readers instrumented."},
    {"cut-short", Verdict::Unknown, "profile cut short", "the profile ends inside the loop",
     "Profile a run that finishes."},
    {"too-few-iterations", Verdict::Unknown, "too few iterations",
     "no invocation had two iterations", "Profile an input that makes the loop repeat."},
    {"outside-focus", Verdict::Unknown, "not profiled in full",
     "it also ran outside the focus, where nothing is profiled",
     "Build with `--focus` on this loop, or with no focus."},
});
static_assert(kCauses.size() ==
              kDependenceKinds + static_cast<std::size_t>(ObstacleKind::OutsideFocus) + 1);

Blocker blockerFor(const Cause& cause, const std::string& subject) {
  const std::string name = subject.empty() ? "something unnamed" : code(subject);
  return {&cause, subject, fmt::format(fmt::runtime(cause.label), name),
          fmt::format(fmt::runtime(cause.sentence), name)};
}

void addVariables(const LoopFinding& loop, std::vector<Blocker>& blockers) {
  std::map<std::string_view, std::size_t> positions;
  for (std::size_t index = 0; index < loop.dependences.size(); ++index) {
    const Dependence& dependence = loop.dependences[index];
    const auto [entry, isNew] = positions.try_emplace(dependence.variable, blockers.size());
    if (isNew)
      blockers.push_back(
          blockerFor(kCauses.at(static_cast<std::size_t>(dependence.kind)), dependence.variable));
    blockers[entry->second].dependences.push_back(index);
  }
}

void addObstacles(std::vector<Obstacle> obstacles, std::vector<Blocker>& blockers) {
  std::ranges::sort(obstacles);
  for (const Obstacle& obstacle : obstacles) {
    const Cause& cause = kCauses.at(kDependenceKinds + static_cast<std::size_t>(obstacle.kind));
    if (blockers.empty() || blockers.back().cause != &cause ||
        blockers.back().subject != obstacle.subject)
      blockers.push_back(blockerFor(cause, obstacle.subject));
    if (obstacle.where.line != 0) blockers.back().places.push_back(obstacle.where);
  }
}

std::string distance(std::uint32_t iterations) {
  return fmt::format("{}{}", iterations > kExactDistance ? "over " : "",
                     fmt::group_digits(std::min(iterations, kExactDistance)));
}

} // namespace

std::span<const Cause> allCauses() { return kCauses; }

std::vector<Blocker> blockersOf(const LoopFinding& loop) {
  std::vector<Blocker> blockers;
  addVariables(loop, blockers);
  addObstacles(loop.obstacles, blockers);
  std::ranges::stable_sort(blockers, {}, [](const Blocker& each) { return each.cause->verdict; });
  return blockers;
}

std::string_view sourceAction(DependenceKind kind) {
  return kind == DependenceKind::War ? "read" : "written";
}

std::string_view sinkAction(DependenceKind kind) {
  return kind == DependenceKind::Raw ? "read" : "overwritten";
}

std::string sourceNote(const Dependence& dependence) {
  return fmt::format("{}: `{}` is {} here", nameOf(dependence.kind), dependence.variable,
                     sourceAction(dependence.kind));
}

std::string sinkNote(const Dependence& dependence) {
  return fmt::format("and {} here by a later iteration, {}", sinkAction(dependence.kind),
                     howOften(dependence));
}

std::string howOften(const Dependence& dependence) {
  const std::string nearest = distance(dependence.minDistance);
  const std::string farthest = distance(dependence.maxDistance);
  return fmt::format("in {} of iterations, at distance {}", percent(dependence.frequency),
                     nearest == farthest ? nearest : nearest + " to " + farthest);
}

} // namespace dp
