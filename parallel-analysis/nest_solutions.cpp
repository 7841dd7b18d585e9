#include "parallel-analysis/nest_solutions.h"

#include <algorithm>
#include <cstdlib>

namespace dp {
namespace {

/// Going through this many iterations takes about as long as solving a nest.
constexpr std::uint64_t kWorthSolving = 1U << 19U;
/// Two arrays that swap roles need two; a multigrid cycle needs one for each level.
constexpr std::size_t kRecentShapes = 16;

/// A solver that gives up has then taken about as long as going through the nest will.
std::uint64_t budgetFor(std::uint64_t iterations) {
  return std::clamp<std::uint64_t>(iterations / 8, 2'000'000, 50'000'000);
}

} // namespace

NestSolutions::NestSolutions(Program& program, EventTable& events)
    : program_(program), events_(events),
      worthSolving_(std::getenv("DP_HYBRID_SOLVE_ALL") != nullptr ? 0 : kWorthSolving) {}

ObjectId NestSolutions::ownerOf(std::uint64_t address) const {
  Birth latest;
  for (const auto& [start, birth] : births_)
    if (address - start < birth.bytes && birth.number > latest.number) latest = birth;
  return latest.object;
}

const NestSolution* NestSolutions::find(const NestInstance& nest, std::uint64_t iterations,
                                        Stamp now) {
  LoopState& loop = loops_[nest.idOf(nest.root)];
  std::list<Entry>& recent = loop.recent;
  if (const auto known = std::ranges::find(recent, nest.forms, &Entry::forms);
      known != recent.end())
    recent.splice(recent.begin(), recent, known);
  else
    recent.push_front({nest.forms});
  if (recent.size() > kRecentShapes) recent.pop_back();

  Entry& entry = recent.front();
  if (entry.solution && std::ranges::any_of(entry.solution->owners, [&](const auto& owner) {
        return ownerOf(owner.first) != owner.second;
      }))
    entry = {nest.forms};
  entry.iterations += iterations;
  if (!entry.solution && entry.iterations >= std::max(worthSolving_, loop.failedAt * 8)) {
    entry.solution = solveNest(nest, {program_, events_, seen, registerOps_,
                                      [this](std::uint64_t address) { return ownerOf(address); },
                                      now, budgetFor(entry.iterations)});
    if (!entry.solution) loop.failedAt = entry.iterations;
  }
  return entry.solution ? &*entry.solution : nullptr;
}

} // namespace dp
