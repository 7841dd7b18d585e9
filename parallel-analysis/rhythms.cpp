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

void Rhythms::Hits::addAcrossPhases(std::uint64_t firstNumber, std::uint64_t bits) {
  for (; bits != 0; bits &= bits - 1)
    ++byPhase[(firstNumber + std::countr_zero(bits)) >> phaseBits];
}

inline void Rhythms::Hits::add(std::uint64_t firstNumber, std::span<const std::uint64_t> words) {
  while (!words.empty() && words.back() == 0) words = words.first(words.size() - 1);
  if (words.empty()) return;
  // An iteration that began in an earlier batch may have been counted there, and begun a burst.
  std::uint64_t counted = pastLastHit > firstNumber ? 1 : 0;
  const bool repeats = (words[0] & counted) != 0;
  std::uint64_t carry = pastLastHit >= firstNumber && bursts > 0 ? 1 : 0;
  pastLastHit = firstNumber + (words.size() - 1) * 64 + std::bit_width(words.back());
  const bool inOnePhase = firstNumber >> phaseBits == (pastLastHit - 1) >> phaseBits;
  std::uint64_t hits = 0;
  std::uint64_t begun = 0;
  for (const std::uint64_t bits : words) {
    hits += std::popcount(bits);
    begun += std::popcount(
        bits & ~((bits | std::exchange(counted, 0)) << 1U | std::exchange(carry, bits >> 63U)));
  }
  bursts += begun;
  byPhase[firstNumber >> phaseBits] += (inOnePhase ? hits : 0) - (repeats ? 1 : 0);
  for (std::size_t word = 0; !inOnePhase && word < words.size(); ++word)
    addAcrossPhases(firstNumber + word * 64, words[word]);
}

void Rhythms::count(const Batch& batch) {
  const std::vector<Watch::Loop>& loops = batch.watch.loops;
  for (std::size_t tally = 0; tally < loops.size(); ++tally)
    growTo(iterations_, loops[tally].id) = loops[tally].firstNumber + batch.iterationsOfLoop[tally];

  for (const HitRows::Active& active : batch.hits.active()) {
    const Watch::Loop& loop = loops[active.tally];
    const Hits& hits = growTo(dependences_, active.dependence);
    __builtin_prefetch(&hits, 1);
    __builtin_prefetch(
        hits.byPhase.data() + (loop.firstNumber >> phaseBitsFor(iterations_[loop.id])), 1);
  }
  for (const HitRows::Active& active : batch.hits.active()) {
    const Watch::Loop& loop = loops[active.tally];
    Hits& hits = dependences_[active.dependence];
    hits.coverIterations(iterations_[loop.id]);
    hits.loop = loop.id;
    hits.add(loop.firstNumber,
             {active.row.words(), HitRows::wordsFor(batch.iterationsOfLoop[active.tally])});
  }
}

std::vector<std::uint64_t> Rhythms::iterationsByPhase(LoopId loop) const {
  const std::uint64_t full = std::uint64_t{1} << phaseBitsFor(iterations_[loop]);
  std::vector<std::uint64_t> phases;
  for (std::uint64_t left = iterations_[loop]; left > 0; left -= phases.back())
    phases.push_back(std::min(left, full));
  return phases;
}

std::vector<std::uint64_t> Rhythms::hitsByPhase(DependenceId dependence) const {
  Hits hits = dependences_[dependence];
  hits.coverIterations(iterations_[hits.loop]);
  const std::uint64_t phases = ((iterations_[hits.loop] - 1) >> hits.phaseBits) + 1;
  return {hits.byPhase.begin(), hits.byPhase.begin() + phases};
}

} // namespace dp
