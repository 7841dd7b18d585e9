#include "parallel-analysis/tally.h"

#include <bit>
#include <span>

namespace dp {

/// Counts an iteration that spans batches once only. `counted` holds the starts of such iterations
/// that have been counted and still ran at the last look, in order.
void Tally::discountRepeats(Starts& counted, const std::vector<const Iteration*>& spanning,
                            std::uint64_t& count, HitRow row) {
  boost::container::small_vector<Stamp, 4> still;
  auto known = counted.begin();
  for (const Iteration* iteration : spanning) {
    while (known != counted.end() && *known < iteration->start) ++known;
    const bool before = known != counted.end() && *known == iteration->start;
    const bool now = row.hasHit(*iteration);
    if (before && now) --count;
    if (before || now) still.push_back(iteration->start);
  }
  counted.assign(still.begin(), still.end());
}

void Tally::count(const Batch& batch, DataObservations& seen) {
  for (std::vector<const Iteration*>& ofLoop : spanning_) ofLoop.clear();
  growTo(spanning_, batch.iterationsOfLoop.size());
  const auto addSpanning = [&](const Iteration& iteration) {
    if (!iteration.invocation->isStatement())
      spanning_[iteration.invocation->tally].push_back(&iteration);
  };
  for (std::uint32_t depth = 1; depth < batch.inherited; ++depth)
    addSpanning(batch.iterations[depth]);
  for (const Iteration* iteration : batch.stillRunning)
    if (iteration >= &batch.iterations[batch.inherited]) addSpanning(*iteration);

  for (auto& ofLoop : standIns_) ofLoop.clear();
  for (const auto& standIn : batch.standIns)
    growTo(standIns_, standIn.first->invocation->tally).push_back(standIn);

  // All that is kept for a dependence has left the cache since the last batch.
  for (const HitRows::Active& active : batch.hits.active()) {
    __builtin_prefetch(&growTo(seen.hits, active.dependence), 1);
    __builtin_prefetch(&growTo(counted_, active.dependence), 1);
    __builtin_prefetch(active.row.words());
  }
  for (const HitRows::Active& active : batch.hits.active()) {
    const HitRow row = active.row;
    std::uint64_t& count = seen.hits[active.dependence];
    for (const std::uint64_t word :
         std::span(row.words(), HitRows::wordsFor(batch.iterationsOfLoop[active.tally])))
      count += std::popcount(word);
    for (const auto& [iteration, others] : growTo(standIns_, active.tally))
      if (row.hasHit(*iteration)) count += others;
    if (const auto& spanning = spanning_[active.tally]; !spanning.empty())
      discountRepeats(counted_[active.dependence], spanning, count, row);
  }
}

} // namespace dp
