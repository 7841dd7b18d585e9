// Counts the iterations that each dependence hit, once all shards have seen a batch.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"

#include <boost/container/small_vector.hpp>

namespace dp {

class Tally {
public:
  void count(const Batch& batch, DataObservations& seen);

private:
  using Starts = boost::container::small_vector<Stamp, 2>;

  static void discountRepeats(Starts& counted, const std::vector<const Iteration*>& spanning,
                              std::uint64_t& count, HitRow row);

  std::vector<Starts> counted_; ///< By dependence.
  /// For each loop of the batch, its iterations that began before it or end after it, in order.
  std::vector<std::vector<const Iteration*>> spanning_;
  std::vector<decltype(Batch::standIns)> standIns_; ///< Likewise by loop.
};

} // namespace dp
