#include "parallel-analysis/cell_rules.h"

namespace dp {

void CellRules::beginBatch(Batch& batch) {
  dependences_.beginBatch(batch);
  evidence.beginBatch(batch);
}

void CellRules::handOver(DataObservations& seen) {
  dependences_.handOver(seen);
  purity.handOver(seen);
  writtenBounds_.handOver(seen.writtenBounds);
}

void CellRules::keepEarlier(Cell& cell, Stamp last, const Invocation& loop) {
  const Iteration& common = *loop.firstAfter(last).around;
  // The new read is in the same iteration, and so a witness for all that `last` would be.
  if (last >= common.start) return;
  // Of the reads in this loop's earlier iterations, one is enough.
  if (EarlierReads::top(cell.earlier) < common.loopStart)
    return earlierReads.push(cell.earlier, last);
  while (EarlierReads::belowTop(cell.earlier) >= common.loopStart) earlierReads.pop(cell.earlier);
}

void CellRules::noteWrittenBound(Stamp read, const Iteration& current) {
  writtenBounds_.add(current.invocation->loop, siteOf(read));
}

} // namespace dp
