#include "parallel-analysis/cell_rules.h"

namespace dp {

void CellRules::beginBatch(Batch& batch) {
  lastFound_ = batch.invocations.data();
  finder.beginBatch(batch);
  evidence.beginBatch(batch);
}

void CellRules::handOver(DataObservations& seen) {
  finder.handOver(seen);
  purity.handOver(seen);
  writtenBounds_.handOver(seen.writtenBounds);
}

void CellRules::dependOnEarlierReads(Cell& cell, Stamp sink, const Iteration& current,
                                     ObjectId object) {
  for (; cell.earlier != 0; earlierReads.pop(cell.earlier)) {
    const Stamp read = EarlierReads::top(cell.earlier);
    if (!EarlierReads::isForStatement(read)) {
      finder.dependOnRead(read, cell.write, {sink, current, object});
    } else if (read < current.loopStart) {
      if (const Invocation& later = current.invocation->firstAfter(read);
          later.followsStatementAt(read))
        finder.statementLinks.note(DependenceKind::War, read, sink, later, object);
    }
  }
}

void CellRules::keepEarlier(Cell& cell, Stamp last, const Invocation& loop) {
  fetchInvocationsAhead(loop);
  // The search mostly ends where the last one did, or beyond.
  const bool resumes =
      last < lastFound_->start && lastFound_->start <= loop.start && loop.start < lastFound_->end;
  lastFound_ = &(resumes ? *lastFound_ : loop).firstAfter(last);
  keepBefore(cell, last, *lastFound_);
}

/// A write must find each statement that read the cell, in a region that is still running.
[[gnu::noinline]] void CellRules::keepForStatement(Cell& cell, Stamp last,
                                                   const Invocation& later) {
  if (kept_.later != later.start || last < kept_.span.from || last >= kept_.span.until) {
    const std::uint32_t back = later.statementsSince(last);
    const TimeSpan span{later.statementStart(back), later.statementStart(back - 1)};
    kept_ = {later.start, span,
             timeOf(span.until - span.from) >= kLongStatement &&
                 finder.statementLinks.waitsFor(later.statement, back)};
  }
  for (; cell.earlier != 0; earlierReads.pop(cell.earlier)) {
    const Stamp read = EarlierReads::top(cell.earlier);
    if (read < later.around->start || (EarlierReads::isForStatement(read) &&
                                       later.followsStatementAt(read) && read < kept_.span.from))
      break;
  }
  if (!kept_.isAwaited) earlierReads.push(cell.earlier, last | EarlierReads::kForStatement);
}

} // namespace dp
