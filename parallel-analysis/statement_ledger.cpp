#include "parallel-analysis/statement_ledger.h"

#include <algorithm>
#include <span>

namespace dp {
namespace {

constexpr std::uint32_t kRunsPerReview = 1024;
/// Shorter runs cannot pay for a fork and a join, and following them would slow the analysis.
constexpr std::uint64_t kLeastMeanInstructions = 4000;

bool forks(const RegionCounts& counts) {
  return std::ranges::count_if(counts.statements, &StatementCounts::recurses) > 1;
}

/// Most runs of a region that forks are short, but only its outermost ones must pay.
bool isTooFine(const RegionCounts& counts) {
  LevelCounts runs;
  for (const LevelCounts& level :
       std::span(counts.byLevel.data(), forks(counts) ? 1 : counts.byLevel.size())) {
    runs.activations += level.activations;
    runs.instructions += level.instructions;
  }
  return runs.activations >= kRunsPerReview &&
         runs.instructions < kLeastMeanInstructions * runs.activations;
}

} // namespace

void StatementLedger::begin(RegionId region, std::size_t statements, Stamp now) {
  RegionState& state = growTo(regions_, region);
  if (state.runs == 0) growTo(growTo(seen_.regions, region).statements, statements - 1);
  const std::uint32_t outer = std::exchange(state.innermost, stack_.size());
  const std::uint32_t level =
      outer == kNone ? 0 : std::min(stack_[outer].level + 1, kRecursionLevels - 1);
  stack_.emplace_back(region, 0, level, outer, now, now);
}

[[gnu::always_inline]] inline void StatementLedger::endStatement(Activation& activation,
                                                                 Stamp now) {
  const std::uint64_t length = timeOf(now - std::exchange(activation.statementStart, now));
  StatementCounts& counts = seen_.regions[activation.region].statements[activation.statement++];
  if (activation.level == 0) counts.instructions += length;
  // The last level stands for all below it, and so counts their work as its own.
  const bool isLast = activation.level == kRecursionLevels - 1;
  const StatementExtremes run{length, isLast ? length : length - activation.inCalls,
                              activation.calls};
  StatementExtremes& known = growTo(counts.byLevel, activation.level);
  if (run.longest > known.longest || run.longestOwn > known.longestOwn ||
      run.mostCalls > known.mostCalls) [[unlikely]]
    known.add(run);
  activation.longestStatement = std::max(activation.longestStatement, length);
  activation.calls = activation.inCalls = 0;
}

void StatementLedger::advance(Stamp now) { endStatement(stack_.back(), now); }

std::uint64_t StatementLedger::end(Stamp now) {
  Activation& activation = stack_.back();
  endStatement(activation, now);
  const std::uint64_t length = timeOf(now - activation.start);
  RegionCounts& counts = seen_.regions[activation.region];
  LevelCounts& level = growTo(counts.byLevel, activation.level);
  ++level.activations;
  level.instructions += length;

  RegionState& state = regions_[activation.region];
  state.innermost = activation.outer;
  if (++state.runs % kRunsPerReview == 0 && isTooFine(counts)) abandon(activation.region);
  const bool isOutermost = activation.outer == kNone;
  if (isOutermost) {
    counts.longestStatements += activation.longestStatement;
  } else {
    ++stack_[activation.outer].calls;
    stack_[activation.outer].inCalls += length;
  }
  stack_.pop_back();
  return isOutermost ? length : 0;
}

void StatementLedger::abandon(RegionId region) {
  if (!std::exchange(growTo(seen_.regions, region).abandoned, true))
    seen_.newlyAbandoned.push_back(region);
}

} // namespace dp
