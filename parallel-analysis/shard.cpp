#include "parallel-analysis/shard.h"

#include "parallel-analysis/usual_accesses.h"

namespace dp {

[[gnu::always_inline]] inline ObjectId Shard::accessAny(CellRef found, const Record& record) {
  const Iteration& current = iterationOf(record);
  ObjectId object = record.code.subject();
  if (object == 0 && !found.has(CellRef::kAnonymous) && (object = ownerOf(record)) != 0)
    rules_.evidence.notePointerAccess(object, record.code.kind(), current);
  Cell& cell = found.cell();
  const MemoryAccess access{record.stamp, current, object};
  const RecordKind kind = record.code.kind();
  if (record.code.readsBound()) rules_.checkBound(cell, access.stamp, current);
  rules_.note(kind, cell, access);
  if (kind != RecordKind::Read)
    rules_.overwrite(cell, access);
  else if (found.has(CellRef::kWritten))
    rules_.remember(cell, access.stamp, current);
  else
    rememberUnwritten(cell, access.stamp);
  return object;
}

[[gnu::noinline]] void Shard::accessCell(CellRef found, const Record& record) {
  const Stamp write = found.cell().write;
  const ObjectId object = accessAny(found, record);
  rules_.settle();
  rules_.finder.dependOnWrite(write, record.stamp, iterationOf(record),
                              {record.code.kind(), object});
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

[[gnu::noinline]] void Shard::consumeRare(Record* record, Stamp* slot) {
  if (const auto found = std::bit_cast<CellRef>(*slot);
      record->code.isOfOneCell() && found.exists() && fits(found.cell(), *record)) {
    *slot = found.cell().write;
    if (const ObjectId object = accessAny(found, *record); object != record->code.subject())
      record->code.setSubject(object);
    return;
  }
  rules_.settle();
  *slot = kForever;
  const RecordKind kind = record->code.kind();
  if (kind == RecordKind::LoopEnd)
    return rules_.evidence.noteLoopEnd(iterationOf(*record), record->stamp,
                                       record->code.subject() != 0);
  if (record->code.isOfOneCell()) return accessElement(*record);
  if (kind == RecordKind::ClearCell
          ? consumeClear({record->address, spanOf(record->stamp), record->code})
          : consumeRange(*record))
    for (std::size_t ahead = 1; ahead <= kAhead; ++ahead) slot[ahead] = lookUp(record[ahead]);
}

/// Takes the record if that moves no cell, and no displaced read can be waiting for this one.
[[gnu::always_inline]] inline bool Shard::clearUsual(CellRef found, const Record& record) {
  if (!found.exists() || !found.has(CellRef::kWritten) || !fits(found.cell(), record) ||
      !EarlierReads::isInline(found.cell().earlier))
    return false;
  if (const ObjectId born = record.code.subject(); born != 0) {
    const Page& page = shadow_.pageOrBlank(record.address);
    if (page.ownerMask == 0) return false;
    ObjectId* const owners = page.owners + record.address % kPageBytes;
    const unsigned bytes = spanOf(record.stamp);
    for (unsigned byte = 0; byte < bytes; ++byte) owners[byte] = born;
  }
  found.cell().clear(rules_.earlierReads);
  return true;
}

[[gnu::always_inline]] inline bool Shard::accessVariable(CellRef found, Stamp& slot,
                                                         Record& record) {
  ObjectId object = record.code.subject();
  if (object == 0 && record.code.isOfOneCell()) {
    object = ownerOf(record);
    if (!rules_.evidence.knowsPointerAccess(object, record.code.kind(), iterationOf(record)))
        [[unlikely]]
      return false;
    record.code.setSubject(object);
  }
  return accessUsual<true>(record.code.form() | found.flags() | CellRef::kAnonymous, slot, record,
                           object);
}

[[gnu::noinline]] void Shard::consumeBlock(Record* next, const Record* end, Stamp* slot) {
  for (; next != end; ++next, ++slot) {
    fetchAhead(next);
    slot[kAhead] = lookUp(next[kAhead]);
    const auto found = std::bit_cast<CellRef>(*slot);
    const std::uint32_t form = next->code.bits() | found.flags();
    const bool isAnonymous =
        (form & (~std::uint32_t{UINT8_MAX} | CellRef::kAnonymous)) == CellRef::kAnonymous;
    if (isAnonymous ? accessUsual<false>(form, *slot, *next, 0)
                    : accessVariable(found, *slot, *next)) [[likely]]
      continue;
    if (next->code.kind() == RecordKind::ClearCell &&
        clearUsual(std::bit_cast<CellRef>(*slot), *next))
      *slot = kForever;
    else
      consumeRare(next, slot);
  }
  rules_.settle();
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
