// Counts the iterations that each dependence hit, once all shards have seen a batch.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"

#include <unordered_map>

namespace dp {

class Tally {
public:
  void count(const Batch& batch, DataObservations& seen);

private:
  /// For each iteration that spans batches, by its start: the dependences that it has been counted
  /// for, and whether as near.
  std::unordered_map<Stamp, std::unordered_map<DependenceId, bool>> counted_;
  std::vector<std::uint64_t> spanning_;
};

} // namespace dp
