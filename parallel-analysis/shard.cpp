#include "parallel-analysis/shard.h"

#include "parallel-analysis/repeated_change.h"

namespace dp {
namespace {

constexpr std::uint32_t kOnUnwrittenPage = CellRef::kExists | CellRef::kAnonymous;
constexpr std::uint32_t kOnWrittenPage = kOnUnwrittenPage | CellRef::kWritten;

} // namespace

[[gnu::noinline]] void Shard::keepDisplacedReads(const Displaced* end) {
  const Invocation* later = *lasting_;
  for (const auto& [cell, read] : std::span(displaced_.cbegin(), end)) {
    // The search mostly ends where the last one did, or beyond.
    later = &(read < later->start ? later : *lasting_)->firstAfter(read);
    rules_.keepBefore(*cell, read, *later);
  }
}

template <bool Named>
[[gnu::always_inline]] inline void Shard::access(CellRef found, const Record& record,
                                                 ObjectId object) {
  using enum RecordKind;
  if (Named && object == 0) __builtin_unreachable();
  Cell& cell = found.cell();
  const MemoryAccess access{record.stamp, iterationOf(record), object};
  const RecordKind kind = record.code.kind();
  if (kind == Write) return rules_.apply<Write, Named>(cell, access);
  if (record.code.readsBound()) rules_.checkBound(cell, access.stamp, access.iteration);
  if (kind == Modify) return rules_.apply<Modify, Named>(cell, access);
  rules_.apply<Read, Named>(cell, access);
  // A loop that ends in this batch can have no WAR on what the batch does not write.
  if (found.has(CellRef::kWritten))
    rules_.remember(cell, access.stamp, access.iteration);
  else
    rules_.remember(cell, access.stamp, lastingStart_, *lasting_);
}

[[gnu::always_inline]] inline ObjectId Shard::accessAny(CellRef found, const Record& record) {
  ObjectId object = record.code.subject();
  if (object == 0 && !found.has(CellRef::kAnonymous) && (object = ownerOf(record)) != 0)
    rules_.evidence.notePointerAccess(object, iterationOf(record));
  if (object == 0)
    access<false>(found, record, 0);
  else
    access<true>(found, record, object);
  return object;
}

[[gnu::noinline]] void Shard::accessCell(CellRef found, const Record& record) {
  const Stamp write = found.cell().write;
  const ObjectId object = accessAny(found, record);
  rules_.finder.dependOnWrite(write, record.stamp, iterationOf(record),
                              {record.code.kind(), object});
}

void Shard::accessCells(Page& page, Record record, std::uint64_t end) {
  const std::uint64_t begin = record.address;
  Stamp neighbour = 0;
  RepeatedChange change;
  shadow_.forEachCell(page, begin, end, [&](Cell& cell, std::uint64_t address) {
    const Stamp latest = std::max(neighbour, cell.write);
    if ((record.stamp & latest & kUpdateBit) != 0 && address != begin &&
        timeOf(neighbour) != timeOf(cell.write))
      rules_.purity.spoilBoth(latest, record.stamp, iterationOf(record));
    neighbour = cell.write;
    const ObjectId owner = page.ownerOf(address);
    if (change.applyTo(cell, owner)) return;
    const Cell before = cell;
    record.address = address;
    record.stamp = (record.stamp & ~kSpanMask) | (cell.write & kSpanMask);
    accessCell({&cell, page.planes[0].flags()}, record);
    change.learn(before, cell, owner);
  });
  if (record.code.kind() != RecordKind::Read) shadow_.join(page, begin, end);
}

void Shard::accessElement(const Record& record) {
  Page& page = shadow_.pageOf(record.address);
  const unsigned bytes = spanOf(record.stamp);
  if (!page.hasCells() && accessRuns(page, record, record.address + bytes, bytes, false)) return;
  CellRef found = page.planes[record.address % 8].at(record.address);
  if (!found.exists() || !fits(found.cell(), record)) {
    shadow_.continueArray(page, record.address, bytes);
    found = shadow_.narrowTo(page, record.address, bytes);
  }
  if (found.exists())
    accessCell(found, record);
  else
    accessCells(page, record, record.address + bytes);
}

[[gnu::noinline]] void Shard::consumeRare(const Record* record, Stamp* slot) {
  *slot = kForever;
  const RecordKind kind = record->code.kind();
  if (kind == RecordKind::LoopEnd)
    rules_.evidence.noteLoopEnd(iterationOf(*record), record->stamp, record->code.subject() != 0);
  else if (kind < RecordKind::Range)
    accessElement(*record);
  else if (kind == RecordKind::Clear ? consumeClear(batch_->ranges[record->code.subject()])
                                     : consumeRange(*record))
    for (std::size_t ahead = 1; ahead <= kAhead; ++ahead) slot[ahead] = lookUp(record[ahead]);
}

/// Takes the record if it is of this kind, names nothing, and fits a cell on a written page that
/// has no variables. `form` is its code with its page's flags.
template <RecordKind Kind, std::uint32_t Traits>
[[gnu::always_inline]] inline bool Shard::accessUsual(std::uint32_t form, Stamp& slot,
                                                      const Record& record) {
  if (form != (AccessCode(Kind, 0, Traits).bits() | kOnWrittenPage)) return false;
  Cell& cell = std::bit_cast<CellRef>(slot).cellWith(kOnWrittenPage);
  const MemoryAccess access{record.stamp, iterationOf(record), 0};
  const Stamp write = cell.write;
  fetchAhead(&access.iteration);
  if (!fits(cell, record)) [[unlikely]]
    return false;
  if (isUpdate(access.stamp) != (Traits == AccessCode::kUpdate)) __builtin_unreachable();
  rules_.apply<Kind, false>(cell, access);
  if (Kind == RecordKind::Read) rules_.remember(cell, access.stamp, access.iteration);
  slot = write;
  return true;
}

[[gnu::noinline]] void Shard::consumeBlock(Record* next, const Record* end, Stamp* slot) {
  using enum RecordKind;
  Displaced* displaced = displaced_.data();
  for (; next != end; ++next, ++slot) {
    fetchAhead(next);
    slot[kAhead] = lookUp(next[kAhead]);
    Record& record = *next;
    const auto found = std::bit_cast<CellRef>(*slot);
    const std::uint32_t form = record.code.bits() | found.flags();
    if (form == kOnUnwrittenPage) {
      // The most common record of all is a plain read that involves no update.
      Cell& cell = found.cellWith(kOnUnwrittenPage);
      if ((((cell.write ^ record.stamp) | cell.read) & (kSpanMask | kUpdateBit)) == 0) [[likely]] {
        const Stamp write = cell.write;
        if (const Stamp last = cell.keepRead(record.stamp, lastingStart_); last != 0) {
          EarlierReads::prefetch(cell.earlier);
          *displaced++ = {&cell, last};
        }
        *slot = write;
        continue;
      }
    } else if (accessUsual<Read, 0>(form, *slot, record) ||
               accessUsual<Write, 0>(form, *slot, record) ||
               accessUsual<Modify, AccessCode::kUpdate>(form, *slot, record) ||
               accessUsual<Modify, 0>(form, *slot, record)) {
      continue;
    }
    if (record.code.isOfOneCell() && found.exists() && fits(found.cell(), record)) [[likely]] {
      *slot = found.cell().write;
      if (const ObjectId object = accessAny(found, record); object != record.code.subject())
        record.code.setSubject(object);
    } else {
      if (displaced != displaced_.data())
        keepDisplacedReads(std::exchange(displaced, displaced_.data()));
      consumeRare(next, slot);
    }
  }
  keepDisplacedReads(displaced);
}

const Record* Shard::passLoopStarts(const Record* next, const Record* end) {
  while (next->stamp >= nextLastingStart_) {
    lastingStart_ = (*++lasting_)->start;
    nextLastingStart_ = lasting_ == &batch_->lasting.back() ? kForever : lasting_[1]->start;
  }
  return std::partition_point(
      next, end, [&](const Record& record) { return record.stamp < nextLastingStart_; });
}

void Shard::markWrittenPages() {
  for (Page* page : writtenPages_) page->set(CellRef::kWritten, false);
  writtenPages_.clear();
  const auto mark = [&](Page& page, auto... /*part*/) {
    if (page.planes[0].has(CellRef::kWritten)) return;
    page.set(CellRef::kWritten, true);
    writtenPages_.push_back(&page);
  };
  for (const std::uint64_t address : batch_->writtenPages)
    if (shadow_.holds(address)) mark(shadow_.pageOf(address));
  for (const std::uint32_t index : batch_->writtenRanges)
    shadow_.forEachPage(batch_->ranges[index].address, batch_->ranges[index].bytes, true, mark);
}

void Shard::consume(Batch& batch) {
  batch_ = &batch;
  iterations_ = batch.iterations.data();
  rules_.beginBatch(batch);
  for (const StatementLink& link : batch.waits[index_]) rules_.finder.statementLinks.addWait(link);
  markWrittenPages();
  lasting_ = batch.lasting.data();
  lastingStart_ = 0;
  nextLastingStart_ = batch.lasting.size() == 1 ? kForever : lasting_[1]->start;

  // Past the end lie old records, whose addresses are as harmless to look up as any.
  Record* next = batch.records[index_];
  const Record* const end = batch.ends[index_];
  Stamp* slot = batch.lastWrites[index_];
  for (std::size_t ahead = 0; ahead < kAhead; ++ahead) slot[ahead] = lookUp(next[ahead]);
  while (next != end) {
    const Record* stop = std::min<const Record*>(next + kBlock, end);
    if (stop[-1].stamp >= nextLastingStart_) stop = passLoopStarts(next, stop);
    for (std::size_t ahead = 0; ahead < kBlock; ahead += 8) claimAhead(slot + kBlock + ahead);
    consumeBlock(next, stop, slot);
    slot += stop - next;
    next += stop - next;
  }
  rules_.finder.endBatch();
}

} // namespace dp
