// Decides which invocations are worth solving, and keeps the solutions for those that come again.
#pragma once

#include "parallel-analysis/nest_solver.h"

#include <list>

namespace dp {

class NestSolutions {
public:
  NestSolutions(Program& program, EventTable& events);

  /// An invocation with fewer iterations than this in its innermost loops needs no `find`.
  [[nodiscard]] std::uint64_t leastIterations() const { return worthSolving_ / kMostRepeats; }
  /// Null if it is better gone through. The solution lasts until the next call.
  const NestSolution* find(const NestInstance& nest, std::uint64_t iterations, Stamp now);

  /// The shards know too which variable lies where, but only later.
  void noteBirth(std::uint64_t address, std::uint64_t bytes, ObjectId object) {
    if (object != 0) recentBirths_.of(births_, address) = {bytes, ++birthCount_, object};
  }

  DataObservations seen;

private:
  /// Smaller invocations add up to a solution's cost only if they come more often than this.
  static constexpr std::uint64_t kMostRepeats = 256;
  static constexpr unsigned kRecentBits = 9;

  struct Entry {
    std::vector<Form> forms;
    std::uint64_t iterations = 0; ///< Gone through so far.
    std::optional<NestSolution> solution;
  };

  struct LoopState {
    std::list<Entry> recent;
    std::uint64_t failedAt = 0; ///< In iterations.
  };

  struct Birth {
    std::uint64_t bytes = 0;
    std::uint64_t number = 0;
    ObjectId object = 0;
  };

  [[nodiscard]] ObjectId ownerOf(std::uint64_t address) const;

  Program& program_;
  EventTable& events_;
  std::uint64_t worthSolving_;
  std::deque<RegisterOp> registerOps_;
  std::unordered_map<LoopId, LoopState> loops_;
  std::unordered_map<std::uint64_t, Birth> births_;
  RecentValues<Birth, kRecentBits> recentBirths_;
  std::uint64_t birthCount_ = 0;
};

} // namespace dp
