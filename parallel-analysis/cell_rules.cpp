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

void CellRules::keepEarlier(Cell& cell, Stamp last, const Invocation& loop) {
  const Invocation& later = loop.firstAfter(last);
  const Iteration& common = *later.around;
  if (last < common.start) return earlierReads.keepWitness(cell.earlier, last, common.loopStart);
  // The new read is in the same iteration, and so a witness for all that `last` would be.
  if (later.followsStatementAt(last)) [[unlikely]]
    keepForStatement(cell, last, later);
}

/// A write must find each statement that read the cell, in a region that is still running.
[[gnu::noinline]] void CellRules::keepForStatement(Cell& cell, Stamp last,
                                                   const Invocation& later) {
  const auto [back, span] = later.statementAt(last);
  for (; cell.earlier != 0; earlierReads.pop(cell.earlier)) {
    const Stamp read = EarlierReads::top(cell.earlier);
    if (read < later.around->start ||
        (EarlierReads::isForStatement(read) && later.followsStatementAt(read) && read < span.from))
      break;
  }
  if (timeOf(span.until - span.from) < kLongStatement ||
      !statementLinks_.waitsFor(*later.statement, back))
    earlierReads.push(cell.earlier, last | EarlierReads::kForStatement);
}

[[gnu::noinline]] void CellRules::dependOnStatement(Stamp read, Stamp sink,
                                                    const Iteration& current,
                                                    std::uint64_t storage) {
  if (read >= current.loopStart || highOf(storage) != 0) return;
  if (const Invocation& later = current.invocation->firstAfter(read);
      later.followsStatementAt(read))
    statementLinks_.note(DependenceKind::War, read, sink, later, lowOf(storage));
}

} // namespace dp
