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
void CellRules::learn(Stamp source, const Cell& cell, Stamp sink, const Iteration& current,
                      std::uint64_t storage) {
  const Access access{sink, &current, lowOf(storage), highOf(storage)};
  Known& known = knownTo(sink, Kind);
  const Iteration* carrier = &current;
  const Invocation* later = nullptr;
  if (source < current.loopStart) {
    later = &current.invocation->firstAfter(source);
    carrier = later->around;
    if (source >= carrier->start) {
      known.from = carrier->start;
      known.length = later->start - carrier->start;
      known.until = later->end;
      known.originMask = known.origin = 0;
      return;
    }
  }
  // A callee's registers are new in each call, though their cells are not.
  if (access.registerEnd > carrier->invocation->registerEnd) return;

  constexpr bool kIsWar = Kind == DependenceKind::War;
  DependenceLog::Entry& entry = dependences_.entryFor(Kind, source, sink, *carrier, access.object);
  if (mayTellMore<Kind>(cell, access, *carrier)) entry.link->overwritesInput = true;
  if (kIsWar)
    entry.row.hit(*carrier);
  else
    dependences_.note(entry, source, *carrier);

  if (later == nullptr) {
    if (!kIsWar && source < current.previousStart) return;
    known.neighbour = neighbourOf<Kind>(source, current);
    known.row = entry.row;
    known.object = access.object;
    known.overwritesInput = kIsWar && entry.link->overwritesInput;
  } else if (!kIsWar || access.object == 0 || entry.link->overwritesInput) {
    const TimeSpan alike = kIsWar ? TimeSpan{carrier->loopStart, carrier->start} : entry.alike;
    known.from = alike.from;
    known.length = alike.until - alike.from;
    known.until = later->end;
    known.originMask = originOf(kIsWar ? 0 : kSiteMask, ~ObjectId{0});
    known.origin = originOf(source, access.object) & known.originMask;
  }
}

template void CellRules::learn<DependenceKind::Raw>(Stamp, const Cell&, Stamp, const Iteration&, std::uint64_t);
template void CellRules::learn<DependenceKind::War>(Stamp, const Cell&, Stamp, const Iteration&, std::uint64_t);
template void CellRules::learn<DependenceKind::Waw>(Stamp, const Cell&, Stamp, const Iteration&, std::uint64_t);

void CellRules::dependOnEarlierReads(Cell& cell, Stamp sink, const Iteration& current,
                                     std::uint64_t storage) {
  const Access access{sink, &current, lowOf(storage), highOf(storage)};
  for (; cell.earlier != 0; earlierReads.pop(cell.earlier))
    depend<DependenceKind::War>(EarlierReads::top(cell.earlier), cell, access);
}

void CellRules::keepEarlier(Cell& cell, Stamp last, const Invocation& loop) {
  const Stamp commonStart = loop.firstAfter(last).outerStart;
  if (commonStart == 0) return earlierReads.clear(cell.earlier);
  // Of the reads within the deepest loop that has run since `last`, only the first still counts.
  if (EarlierReads::top(cell.earlier) < commonStart) return earlierReads.push(cell.earlier, last);
  while (EarlierReads::belowTop(cell.earlier) >= commonStart) earlierReads.pop(cell.earlier);
}

void CellRules::noteWrittenBound(Stamp read, const Iteration& current) {
  writtenBounds_.insert(pairOf(current.invocation->loop, siteOf(read)));
}

} // namespace dp
