#include "parallel-analysis/cell_rules.h"

namespace dp {

void CellRules::beginBatch(Batch& batch) {
  dependences_.beginBatch(batch);
  evidence.beginBatch(batch);
}

void CellRules::handOver(DataObservations& seen) {
  dependences_.handOver(seen);
  statementLinks_.handOver(seen);
  purity.handOver(seen);
  writtenBounds_.handOver(seen.writtenBounds);
}

[[gnu::always_inline]] inline void CellRules::keepOneSince(Cell& cell, Stamp read, Stamp since) {
  if (EarlierReads::top(cell.earlier) < since) return earlierReads.push(cell.earlier, read);
  while (EarlierReads::belowTop(cell.earlier) >= since) earlierReads.pop(cell.earlier);
}

void CellRules::keepEarlier(Cell& cell, Stamp last, const Invocation& loop) {
  const Invocation& later = loop.firstAfter(last);
  const Iteration& common = *later.around;
  if (last < common.start) return keepOneSince(cell, last, common.loopStart);
  // The new read is in the same iteration, and so a witness for all that `last` would be. But a
  // write must find every statement that read the cell in a region that is still running.
  if (!later.followsStatementAt(last)) return;
  if (EarlierReads::top(cell.earlier) < later.statement->activationStart)
    while (cell.earlier != 0 && EarlierReads::top(cell.earlier) >= common.start)
      earlierReads.pop(cell.earlier);
  keepOneSince(cell, last, later.statementAt(last).second.from);
}

} // namespace dp
