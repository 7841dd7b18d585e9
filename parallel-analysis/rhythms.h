// Counts, over all iterations, the streaks of each dependence and its hits in each part of the run.
#pragma once

#include "parallel-analysis/batch.h"

namespace dp {

class Rhythms {
public:
  /// Once all shards have seen the batch.
  void count(const Batch& batch);

  /// A phase is a stretch of a loop's iterations. They double in length as the loop goes on.
  [[nodiscard]] std::vector<std::uint64_t> iterationsByPhase(LoopId loop) const;
  [[nodiscard]] std::vector<std::uint64_t> hitsByPhase(DependenceId dependence, LoopId loop) const;
  [[nodiscard]] std::uint64_t bursts(DependenceId dependence) const {
    return dependences_[dependence].bursts;
  }
  [[nodiscard]] bool wasHit(DependenceId dependence) const {
    return dependence < dependences_.size() && dependences_[dependence].bursts > 0;
  }
  [[nodiscard]] std::uint64_t iterations(LoopId loop) const { return iterations_[loop]; }

private:
  static constexpr std::size_t kPhases = 32;

  struct Hits {
    std::array<std::uint64_t, kPhases> byPhase{};
    unsigned phaseBits = 0;
    std::uint64_t bursts = 0;
    std::uint64_t pastLastHit = 0;

    void coverIterations(std::uint64_t iterations);
    void add(std::uint64_t firstNumber, std::uint64_t bits);
  };

  static unsigned phaseBitsFor(std::uint64_t iterations);

  std::vector<Hits> dependences_;
  std::vector<std::uint64_t> iterations_; ///< By loop.
};

} // namespace dp
