#include "parallel-analysis/tally.h"

#include <bit>
#include <utility>

namespace dp {

void Tally::count(const Batch& batch, DataObservations& seen) {
  spanning_.assign(batch.iterationCount / 64 + 1, 0);
  const auto markSpanning = [&](std::uint32_t iteration) {
    spanning_[iteration / 64] |= std::uint64_t{1} << (iteration % 64);
  };
  for (std::uint32_t iteration = 0; iteration < batch.inherited; ++iteration) markSpanning(iteration);
  for (const std::uint32_t iteration : batch.stillRunning) markSpanning(iteration);

  for (const DependenceId dependence : batch.hits.active()) {
    HitCounts& counts = growTo(seen.hits, dependence);
    const std::uint64_t* bits = batch.hits.bitsOf(dependence);
    for (std::size_t word = 0; word < spanning_.size(); ++word) {
      const std::uint64_t near = bits[2 * word];
      const std::uint64_t any = near | bits[2 * word + 1];
      if (any == 0) continue;
      counts.iterations += std::popcount(any & ~spanning_[word]);
      counts.nearIterations += std::popcount(near & ~spanning_[word]);
      for (std::uint64_t rest = any & spanning_[word]; rest != 0; rest &= rest - 1) {
        const int bit = std::countr_zero(rest);
        const auto [entry, isNew] =
            counted_[batch.iterations[word * 64 + bit].start].try_emplace(dependence, false);
        if (isNew) ++counts.iterations;
        if ((near >> bit & 1U) != 0 && !std::exchange(entry->second, true)) ++counts.nearIterations;
      }
    }
  }
  for (std::uint32_t depth = batch.inherited; depth-- > 0;) {
    if (depth < batch.stillRunning.size() && batch.stillRunning[depth] == depth) break;
    counted_.erase(batch.iterations[depth].start);
  }
}

} // namespace dp
