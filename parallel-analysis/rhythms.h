// Counts, over all iterations, the streaks of each dependence and its hits in each part of the run.
#pragma once

#include "parallel-analysis/batch.h"

#include <span>

namespace dp {

class Rhythms {
public:
  /// Once all shards have seen the batch.
  void count(const Batch& batch);

  /// A phase is a stretch of a loop's iterations. They double in length as the loop goes on.
  [[nodiscard]] std::vector<std::uint64_t> iterationsByPhase(LoopId loop) const;
  [[nodiscard]] std::vector<std::uint64_t> hitsByPhase(DependenceId dependence) const;
  [[nodiscard]] std::uint64_t bursts(DependenceId dependence) const {
    return dependences_[dependence].bursts;
  }
  [[nodiscard]] LoopId loopOf(DependenceId dependence) const {
    return dependences_[dependence].loop;
  }
  /// One more than the highest id that it has met.
  [[nodiscard]] std::size_t dependences() const { return dependences_.size(); }
  [[nodiscard]] std::uint64_t iterations(LoopId loop) const { return iterations_[loop]; }

private:
  static constexpr std::size_t kPhases = 32;

  struct Hits {
    LoopId loop = 0;
    unsigned phaseBits = 0;
    std::uint64_t bursts = 0;
    std::uint64_t pastLastHit = 0;
    std::array<std::uint64_t, kPhases> byPhase{};

    void coverIterations(std::uint64_t iterations);
    /// Bit 0 of the first word is the iteration with that number.
    void add(std::uint64_t firstNumber, std::span<const std::uint64_t> words);
    void addAcrossPhases(std::uint64_t firstNumber, std::uint64_t bits);
  };

  static unsigned phaseBitsFor(std::uint64_t iterations);

  std::vector<Hits> dependences_;
  std::vector<std::uint64_t> iterations_; ///< By loop.
};

} // namespace dp
