// Counts the iterations that each dependence hit, once all shards have seen a batch.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"

namespace dp {

class Tally {
public:
  void count(const Batch& batch, DataObservations& seen);

private:
  std::vector<std::vector<Stamp>> counted_; ///< By dependence.
  /// For each loop of the batch, its iterations that began before it or end after it, in order.
  std::vector<std::vector<const Iteration*>> spanning_;
  std::vector<decltype(Batch::standIns)> standIns_; ///< Likewise by loop.
  std::vector<Stamp> scratch_;
};

} // namespace dp
