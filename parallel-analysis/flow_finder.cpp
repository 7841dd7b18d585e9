#include "parallel-analysis/flow_finder.h"

namespace dp {

void FlowFinder::consume(Batch& batch) {
  finder_.beginBatch(batch);
  const Iteration* const iterations = batch.iterations.data();
  const Stamp* write = batch.lastWrites[shard_];
  for (const Record& record : std::span(batch.records[shard_], batch.ends[shard_])) {
    const Iteration& iteration = Batch::iterationAt(iterations, record.iteration);
    fetchAhead(&record);
    fetchAhead(&iteration);
    fetchAhead(write);
    finder_.dependOnWrite(*write++, record.stamp, iteration, record.code);
  }
  finder_.endBatch();
  batch.waits[shard_] = finder_.statementLinks.takeNewWaits();
}

} // namespace dp
