// The second half of a shard's work: the RAW and WAW dependences on the writes that its records
// met. It needs no shadow memory, so it can run on whichever core has time.
#pragma once

#include "parallel-analysis/dependence_finder.h"

namespace dp {

class FlowFinder {
public:
  FlowFinder(Program& program, unsigned shard) : shard_(shard), finder_(program) {}

  void consume(Batch& batch);
  void handOver(DataObservations& seen) { finder_.handOver(seen); }

private:
  unsigned shard_;
  DependenceFinder finder_;
};

} // namespace dp
