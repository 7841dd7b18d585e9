#include "parallel-analysis/tally.h"

#include <bit>

namespace dp {
namespace {

/// Counts an iteration that spans batches once only. `counted` holds the starts of such iterations
/// that have been counted and still ran at the last look, in order.
void discountRepeats(std::vector<Stamp>& counted, const std::vector<const Iteration*>& spanning,
                     std::uint64_t& count, auto wasHit, std::vector<Stamp>& scratch) {
  scratch.clear();
  auto known = counted.begin();
  for (const Iteration* iteration : spanning) {
    while (known != counted.end() && *known < iteration->start) ++known;
    const bool before = known != counted.end() && *known == iteration->start;
    const bool now = wasHit(*iteration);
    if (before && now) --count;
    if (before || now) scratch.push_back(iteration->start);
  }
  counted = scratch;
}

} // namespace

void Tally::count(const Batch& batch, DataObservations& seen) {
  for (std::vector<const Iteration*>& ofLoop : spanning_) ofLoop.clear();
  growTo(spanning_, batch.iterationsOfLoop.size());
  const auto addSpanning = [&](const Iteration& iteration) {
    spanning_[iteration.invocation->tally].push_back(&iteration);
  };
  for (std::uint32_t depth = 1; depth < batch.inherited; ++depth)
    addSpanning(batch.iterations[depth]);
  for (const Iteration* iteration : batch.stillRunning)
    if (iteration >= &batch.iterations[batch.inherited]) addSpanning(*iteration);

  for (auto& ofLoop : standIns_) ofLoop.clear();
  for (const auto& standIn : batch.standIns)
    growTo(standIns_, standIn.first->invocation->tally).push_back(standIn);

  for (const HitRows::Active& active : batch.hits.active()) {
    const HitRow row = active.row;
    HitCounts& counts = growTo(seen.hits, active.dependence);
    const std::size_t words = HitRows::wordsFor(batch.iterationsOfLoop[active.tally]);
    for (const std::uint64_t* near = row.words(); near != row.words() + words; near += 2) {
      counts.iterations += std::popcount(near[0] | near[1]);
      counts.nearIterations += std::popcount(near[0]);
    }
    for (const auto& [iteration, others] : growTo(standIns_, active.tally)) {
      if (!row.hasHit(*iteration)) continue;
      counts.iterations += others;
      counts.nearIterations += others;
    }
    const std::vector<const Iteration*>& spanning = spanning_[active.tally];
    if (spanning.empty()) continue;
    Counted& counted = growTo(counted_, active.dependence);
    discountRepeats(
        counted.any, spanning, counts.iterations,
        [&](const Iteration& iteration) {
          return row.hasHit(iteration) || row.hasHit(iteration, true);
        },
        scratch_);
    discountRepeats(
        counted.near, spanning, counts.nearIterations,
        [&](const Iteration& iteration) { return row.hasHit(iteration); }, scratch_);
  }
}

} // namespace dp
