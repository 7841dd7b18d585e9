#include "parallel-analysis/cell_rules.h"

namespace dp {

void CellRules::beginBatch(Batch& batch) {
  dependences_.beginBatch(batch);
  evidence.beginBatch(batch);
}

void CellRules::handOver(DataObservations& seen) {
  dependences_.handOver(seen);
  purity.handOver(seen);
  seen.writtenBounds.merge(writtenBounds_);
}

template <DependenceKind Kind>
void CellRules::dependOnOuter(Stamp source, Access access, Stamp write) {
  const Invocation& later = access.iteration->invocation->firstAfter(source);
  const Iteration& common = *later.around;
  Known& known = knownTo(access.stamp, Kind);
  if (source >= common.start) {
    known = {common.start, later.start - common.start, later.end, 0, 0};
    return;
  }
  note<Kind>(source, access, common, write);
  // What a WAR says of a variable also depends on the write before it.
  if ((Kind == DependenceKind::War && access.object != 0) ||
      access.registerEnd > common.invocation->registerEnd)
    return;
  // One site may write several variables in an iteration, but only one at a time.
  const bool wholeIteration = source >= common.previousStart && access.object == 0;
  known = {wholeIteration ? common.previousStart : source,
           wholeIteration ? common.start - common.previousStart : 1, later.end,
           static_cast<std::uint32_t>(source & kSiteMask), kSiteMask};
}

template void CellRules::dependOnOuter<DependenceKind::Raw>(Stamp, Access, Stamp);
template void CellRules::dependOnOuter<DependenceKind::War>(Stamp, Access, Stamp);
template void CellRules::dependOnOuter<DependenceKind::Waw>(Stamp, Access, Stamp);

void CellRules::dependOnEarlierReads(Cell& cell, Access access) {
  for (; cell.earlier != 0; earlierReads.pop(cell.earlier))
    depend<DependenceKind::War>(EarlierReads::top(cell.earlier), access, cell.write);
}

void CellRules::keepEarlier(Cell& cell, Stamp last, const Invocation& loop) {
  const Stamp commonStart = loop.firstAfter(last).outerStart;
  if (commonStart == 0) return earlierReads.clear(cell.earlier);
  // Of the reads within the deepest loop that has run since `last`, only the first still counts.
  Stamp first = last;
  for (Stamp top = 0; (top = EarlierReads::top(cell.earlier)) >= commonStart;
       earlierReads.pop(cell.earlier))
    first = top;
  earlierReads.push(cell.earlier, first);
}

void CellRules::noteWrittenBound(Stamp read, const Iteration& current) {
  writtenBounds_.insert(pairOf(current.invocation->loop, siteOf(read)));
}

} // namespace dp
