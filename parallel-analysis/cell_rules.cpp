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

[[gnu::always_inline]] inline CellRules::Known&
CellRules::toRelearn(Stamp sink, DependenceKind kind, ObjectId object) {
  Known& known = knownTo(sink, kind, object);
  if (known.object != object) {
    known.object = object;
    known.length = known.neighbour = 0;
  }
  return known;
}

template <DependenceKind Kind>
void CellRules::learnInner(Stamp source, const Cell& cell, Stamp sink, const Iteration& current,
                           ObjectId object) {
  const DependenceLog::Entry& entry = dependences_.entryFor(Kind, source, sink, current, object);
  if (mayTellMore<Kind>(cell, object, current)) entry.link->overwritesInput = true;
  if (Kind == DependenceKind::War || source >= current.previousStart) {
    Known& known = toRelearn(sink, Kind, object);
    known.neighbour = neighbourOf<Kind>(source, current);
    known.row = entry.row;
    known.overwritesInput = Kind == DependenceKind::War && entry.link->overwritesInput;
  }
  DependenceLog::note<Kind>(entry, source, current);
}

template <DependenceKind Kind>
void CellRules::learnOuter(Stamp source, const Cell& cell, Stamp sink, const Iteration& current,
                           std::uint64_t storage) {
  const ObjectId object = lowOf(storage);
  const Invocation& later = current.invocation->firstAfter(source);
  const Iteration& common = *later.around;
  TimeSpan alike{common.start, later.start};
  std::uint32_t siteMask = 0;
  if (source < common.start) {
    // A callee's registers are new in each call, though their cells are not.
    if (highOf(storage) > common.invocation->registerEnd) return;
    const DependenceLog::Entry& entry = dependences_.entryFor(Kind, source, sink, common, object);
    if (mayTellMore<Kind>(cell, object, common)) entry.link->overwritesInput = true;
    alike = DependenceLog::note<Kind>(entry, source, common);
    if (Kind != DependenceKind::War)
      siteMask = kSiteMask;
    else if (object != 0 && !entry.link->overwritesInput)
      return;
  }
  Known& known = toRelearn(sink, Kind, object);
  known.from = alike.from;
  known.length = alike.until - alike.from;
  known.until = later.end;
  known.siteMask = siteMask;
  known.site = source & siteMask;
}

template void CellRules::learnInner<DependenceKind::Raw>(Stamp, const Cell&, Stamp,
                                                         const Iteration&, ObjectId);
template void CellRules::learnInner<DependenceKind::War>(Stamp, const Cell&, Stamp,
                                                         const Iteration&, ObjectId);
template void CellRules::learnInner<DependenceKind::Waw>(Stamp, const Cell&, Stamp,
                                                         const Iteration&, ObjectId);
template void CellRules::learnOuter<DependenceKind::Raw>(Stamp, const Cell&, Stamp,
                                                         const Iteration&, std::uint64_t);
template void CellRules::learnOuter<DependenceKind::War>(Stamp, const Cell&, Stamp,
                                                         const Iteration&, std::uint64_t);
template void CellRules::learnOuter<DependenceKind::Waw>(Stamp, const Cell&, Stamp,
                                                         const Iteration&, std::uint64_t);

void CellRules::dependOnEarlierReads(Cell& cell, Stamp sink, const Iteration& current,
                                     std::uint64_t storage) {
  const Access access{sink, &current, lowOf(storage), highOf(storage)};
  for (; cell.earlier != 0; earlierReads.pop(cell.earlier))
    depend<DependenceKind::War>(EarlierReads::top(cell.earlier), cell, access);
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
