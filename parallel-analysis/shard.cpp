#include "parallel-analysis/shard.h"

namespace dp {
[[gnu::always_inline]] inline void Shard::rememberRead(CellRef found, const Record& record,
                                                       const Iteration& iteration) {
  // A loop that ends in this batch can have no WAR on what the batch does not write.
  const Invocation& loop = *iteration.invocation;
  if (found.cell().read < iteration.loopStart)
    rules_.remember(found.cell(), record.stamp,
                    found.has(CellRef::kWritten) ? loop : *loop.lasting);
}

[[gnu::always_inline]] inline void Shard::access(CellRef found, const Record& record,
                                                 ObjectId object) {
  Cell& cell = found.cell();
  const Iteration& iteration = iterationOf(record);
  const Access access{record.stamp, &iteration, object};
  if (((cell.write | cell.read | access.stamp) & kUpdateBit) != 0) rules_.checkPurity(cell, access);
  const RecordKind kind = record.code.kind();
  if (kind != RecordKind::Write) {
    rules_.inspect(cell, access);
    if (object != 0) rules_.evidence.noteRead(object, cell.write, iteration);
    if (kind == RecordKind::Read) return rememberRead(found, record, iteration);
  }
  rules_.write(cell, access);
}

[[gnu::always_inline]] inline void Shard::accessNamed(CellRef found, const Record& record) {
  const Iteration& iteration = iterationOf(record);
  ObjectId object = record.code.subject();
  if (object == 0 && (object = shadow_.findPage(record.address)->ownerOf(record.address)) != 0)
    rules_.evidence.notePointerAccess(object, iteration);
  if (record.code.readsBound()) rules_.checkBound(found.cell(), {record.stamp, &iteration, object});
  access(found, record, object);
}

void Shard::accessCells(Page& page, Record record, std::uint64_t end) {
  const std::uint64_t begin = record.address;
  Stamp neighbour = 0;
  shadow_.forEachCell(page, begin, end, [&](Cell& cell, std::uint64_t address) {
    const Stamp latest = std::max(neighbour, cell.write);
    if ((record.stamp & latest & kUpdateBit) != 0 && address != begin &&
        timeOf(neighbour) != timeOf(cell.write))
      rules_.purity.spoilBoth(latest, record.stamp, iterationOf(record));
    neighbour = cell.write;
    record.address = address;
    record.stamp = (record.stamp & ~kSpanMask) | (cell.write & kSpanMask);
    accessNamed({&cell, page.planes[0].flags()}, record);
  });
  if (record.code.kind() != RecordKind::Read) shadow_.join(page, begin, end);
}

void Shard::accessElement(const Record& record) {
  Page& page = shadow_.pageOf(record.address);
  const unsigned bytes = spanOf(record.stamp);
  CellRef found = page.planes[record.address % 8].at(record.address);
  if (!found.exists() || !fits(found.cell(), record))
    found = shadow_.narrowTo(page, record.address, bytes);
  if (found.exists())
    accessNamed(found, record);
  else
    accessCells(page, record, record.address + bytes);
}

bool Shard::consumeRare(const Record& record) {
  const RecordKind kind = record.code.kind();
  if (kind >= RecordKind::Range) return consumeRange(record);
  if (kind == RecordKind::LoopEnd)
    rules_.evidence.noteLoopEnd(iterationOf(record), record.stamp, record.code.subject() != 0);
  else
    accessElement(record);
  return false;
}

[[gnu::always_inline]] inline void Shard::lookUp(const Record* records, CellRef* cells) const {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kBlock; ++i) {
    const CellRef cell = shadow_.findCell(records[i].address);
    cell.prefetch();
    if (i % 2 == 0) {
      fetchAhead(&records[i]);
      __builtin_prefetch(&iterationOf(records[i]));
    }
    cells[i] = cell;
  }
}

[[gnu::noinline]] std::size_t Shard::consumeBlock(std::span<const Record> records,
                                                  const CellRef* cells) {
  for (const Record& record : records) {
    const CellRef found = *cells++;
    if (found.has(CellRef::kAnonymous) && !record.code.isNamedOrBound()) [[likely]] {
      Cell& cell = found.cell();
      // Most records are reads that fit their cell and involve no update.
      if (record.code.isPlainRead() &&
          (((cell.write ^ record.stamp) | cell.read | (record.stamp & kUpdateBit)) &
           (kSpanMask | kUpdateBit)) == 0) [[likely]] {
        const Iteration& iteration = iterationOf(record);
        rules_.inspect(cell, {record.stamp, &iteration, 0});
        rememberRead(found, record, iteration);
        continue;
      }
      if (record.code.kind() <= RecordKind::Modify && fits(cell, record)) {
        access(found, record, 0);
        continue;
      }
    } else if (record.code.kind() <= RecordKind::Modify && found.exists() &&
               fits(found.cell(), record)) {
      accessNamed(found, record);
      continue;
    }
    if (consumeRare(record)) return &record - records.data() + 1;
  }
  return 0;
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
  markWrittenPages();

  // Past the end lie old records, whose addresses are as harmless to look up as any.
  const Record* next = batch.records[index_];
  const Record* const end = batch.ends[index_];
  std::array<std::array<CellRef, kBlock>, 2> blocks{};
  while (next < end) {
    CellRef* current = blocks[0].data();
    CellRef* following = blocks[1].data();
    lookUp(next, current);
    for (std::size_t cutAt = 0; cutAt == 0 && next < end; next += cutAt == 0 ? kBlock : cutAt) {
      lookUp(next + kBlock, following);
      cutAt = consumeBlock({next, std::min(next + kBlock, end)}, current);
      std::swap(current, following);
    }
  }
}

} // namespace dp
