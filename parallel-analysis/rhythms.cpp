#include "parallel-analysis/rhythms.h"

#include <bit>

namespace dp {

unsigned Rhythms::phaseBitsFor(std::uint64_t iterations) {
  return std::bit_width((iterations - 1) / kPhases);
}

void Rhythms::Hits::coverIterations(std::uint64_t iterations) {
  for (; phaseBits < phaseBitsFor(iterations); ++phaseBits)
    for (std::size_t phase = 0; phase < kPhases; ++phase)
      byPhase[phase] = phase < kPhases / 2 ? byPhase[2 * phase] + byPhase[2 * phase + 1] : 0;
}

inline void Rhythms::Hits::add(std::uint64_t firstNumber, std::uint64_t bits) {
  const bool continues = pastLastHit == firstNumber + std::countr_zero(bits) && bursts > 0;
  bursts += std::popcount(bits & ~(bits << 1U)) - (continues ? 1 : 0);
  pastLastHit = firstNumber + std::bit_width(bits);
  if (firstNumber >> phaseBits == (pastLastHit - 1) >> phaseBits) [[likely]]
    byPhase[firstNumber >> phaseBits] += std::popcount(bits);
  else
    for (; bits != 0; bits &= bits - 1)
      ++byPhase[(firstNumber + std::countr_zero(bits)) >> phaseBits];
}

void Rhythms::count(const Batch& batch) {
  const std::vector<Watch::Loop>& loops = batch.watch.loops;
  for (std::size_t tally = 0; tally < loops.size(); ++tally)
    growTo(iterations_, loops[tally].id) = loops[tally].firstNumber + batch.iterationsOfLoop[tally];

  for (const HitRows::Active& active : batch.hits.active()) {
    const Watch::Loop& loop = loops[active.tally];
    Hits& hits = growTo(dependences_, active.dependence);
    hits.coverIterations(iterations_[loop.id]);
    const std::size_t words = HitRows::wordsFor(batch.iterationsOfLoop[active.tally]);
    for (std::size_t word = 0; word < words; ++word) {
      std::uint64_t bits = active.row.words()[word];
      const std::uint64_t firstNumber = loop.firstNumber + word * 64;
      // An iteration that began in an earlier batch may have been counted there.
      if (hits.pastLastHit > firstNumber)
        bits &= ~std::uint64_t{0} << std::min<std::uint64_t>(hits.pastLastHit - firstNumber, 63);
      if (bits != 0) hits.add(firstNumber, bits);
    }
  }
}

std::vector<std::uint64_t> Rhythms::iterationsByPhase(LoopId loop) const {
  const std::uint64_t full = std::uint64_t{1} << phaseBitsFor(iterations_[loop]);
  std::vector<std::uint64_t> phases;
  for (std::uint64_t left = iterations_[loop]; left > 0; left -= phases.back())
    phases.push_back(std::min(left, full));
  return phases;
}

std::vector<std::uint64_t> Rhythms::hitsByPhase(DependenceId dependence, LoopId loop) const {
  Hits hits = dependences_[dependence];
  hits.coverIterations(iterations_[loop]);
  const std::uint64_t phases = ((iterations_[loop] - 1) >> hits.phaseBits) + 1;
  return {hits.byPhase.begin(), hits.byPhase.begin() + phases};
}

} // namespace dp
