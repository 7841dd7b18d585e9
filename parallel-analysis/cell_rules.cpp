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

void CellRules::overwriteManyReads(Cell& cell, Stamp sink, const Iteration& current,
                                   ObjectId object) {
  if (!EarlierReads::isInline(cell.earlier)) settle();
  finder.dependOnRead(std::exchange(cell.read, 0), cell.write, {sink, current, object});
  for (; cell.earlier != 0; earlierReads.pop(cell.earlier)) {
    const Stamp read = EarlierReads::top(cell.earlier);
    if (!EarlierReads::isForStatement(read)) {
      finder.dependOnRead(read, cell.write, {sink, current, object});
    } else if (read < current.quietFrom) {
      if (const Invocation& later = current.invocation->firstAfter(read);
          later.followsStatementAt(read))
        finder.statementLinks.note(DependenceKind::War, read, sink, later, object);
    }
  }
  cell.write = sink;
}

[[gnu::always_inline]] inline void CellRules::keep(Cell& cell, Stamp last, const Invocation& loop,
                                                   const Invocation*& found) {
  // The search mostly ends where the last one did, or beyond.
  const bool resumes = last < found->start && loop.start - found->start < found->end - found->start;
  const Invocation& later = *(found = &(resumes ? *found : loop).firstAfter(last));
  if (earlierReads.keepIfCarried(cell.earlier, last, later)) {
    carried_ = {later.outerStart, later.around->start};
    carriedThrough_ = later.end;
    return;
  }
  // The new read is in the same iteration, and so a witness for all that `last` would be.
  if (later.followsStatementAt(last)) [[unlikely]]
    keepForStatement(cell, last, later);
}

void CellRules::keepEarlier(Cell& cell, Stamp last, const Invocation& loop) {
  fetchAhead(&loop);
  keep(cell, last, loop, lastFound_);
}

void CellRules::keepWaiting() {
  const Invocation* found = lastFound_;
  for (const auto& [cell, read, loop] :
       std::span(waiting_.data(), std::exchange(endOfWaiting_, waiting_.data())))
    keep(*cell, read, *loop, found);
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
