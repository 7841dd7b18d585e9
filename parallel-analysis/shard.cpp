#include "parallel-analysis/shard.h"

namespace dp {

[[gnu::always_inline]] inline void Shard::rememberRead(Cell& cell, const Record& record,
                                                       const Iteration& iteration) {
  if (cell.read >= iteration.loopStart) return;
  if (batch_->written.mayHold(record.address))
    return rules_.remember(cell, record.stamp, *iteration.invocation);
  // A loop that ends in this batch can have no WAR on what the batch does not write. And as no
  // write will ask for the earlier reads, they can wait until they have come from memory.
  const Invocation& loop = *iteration.invocation->lasting;
  if (cell.read >= loop.start) return;
  if (EarlierReads::prefetch(cell.earlier))
    *postponedEnd_++ = {&cell, std::exchange(cell.read, record.stamp & ~kSpanMask), &loop};
  else
    rules_.remember(cell, record.stamp, loop);
}

void Shard::catchUp() {
  for (const Postponed& read : std::span(postponed_.data(), postponedEnd_))
    rules_.keepEarlier(*read.cell, read.last, *read.loop);
  postponedEnd_ = postponed_.data();
}

[[gnu::always_inline]] inline void Shard::access(Cell& cell, const Record& record, ObjectId object) {
  const Iteration& iteration = iterationOf(record);
  const Access access{record.stamp, &iteration, object};
  if (((cell.write | cell.read | access.stamp) & kUpdateBit) != 0) rules_.checkPurity(cell, access);
  const RecordKind kind = record.code.kind();
  if (kind != RecordKind::Write) {
    rules_.inspect(cell, access);
    if (object != 0) rules_.evidence.noteRead(object, cell.write, iteration);
    if (kind == RecordKind::Read) return rememberRead(cell, record, iteration);
  }
  rules_.write(cell, access);
}

[[gnu::always_inline]] inline void Shard::accessNamed(Cell& cell, const Record& record) {
  const Iteration& iteration = iterationOf(record);
  ObjectId object = record.code.subject();
  if (object == 0 && (object = shadow_.findPage(record.address)->ownerOf(record.address)) != 0)
    rules_.evidence.notePointerAccess(object, iteration);
  if (record.code.readsBound()) rules_.checkBound(cell, {record.stamp, &iteration, object});
  access(cell, record, object);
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
    accessNamed(cell, record);
    catchUp();
  });
  if (record.code.kind() != RecordKind::Read) shadow_.join(page, begin, end);
}

bool Shard::consumeRare(const Record& record) {
  using enum RecordKind;
  catchUp();
  const Iteration& iteration = iterationOf(record);
  const RecordKind kind = record.code.kind();
  if (kind <= Modify) {
    accessCells(shadow_.pageOf(record.address), record, record.address + spanOf(record.stamp));
    return false;
  }
  if (kind == LoopEnd) {
    rules_.evidence.noteLoopEnd(iteration, record.stamp);
    return false;
  }

  const Range& range = batch_->ranges[record.code.subject()];
  const AccessCode code(kind == ReadRange ? Read : Write, range.object, record.code.readsBound());
  const bool ends = kind == Clear || kind == Free;
  bool moved = false;
  shadow_.forEachPage(
      record.address, range.bytes, !ends || range.object != 0,
      [&](Page& page, std::uint64_t begin, std::uint64_t end) {
        if (!ends || (kind == Free && iteration.loopStart != 0 && page.hasCells()))
          accessCells(page, {begin, record.stamp, record.iteration, code}, end);
        if (ends) moved |= shadow_.clear(page, begin, end);
        if (ends && range.object != 0) moved |= shadow_.setOwner(page, begin, end, range.object);
      });
  return moved;
}

[[gnu::always_inline]] inline void Shard::lookUp(const Record* records, CellRef* cells) const {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kBlock; ++i) {
    const std::uint64_t address = records[i].address;
    const Page* page = shadow_.findPage(address);
    const CellRef cell = page == nullptr ? CellRef() : page->planes[address % 8].at(address);
    cell.prefetch();
    cells[i] = cell;
  }
}

[[gnu::noinline]] std::size_t Shard::consumeBlock(std::span<const Record> records,
                                                  const CellRef* cells) {
  const auto fits = [](const Cell& cell, const Record& record) {
    return ((cell.write ^ record.stamp) & kSpanMask) == 0;
  };
  for (const Record& record : records) {
    const CellRef found = *cells++;
    if (found.isAnonymous() && !record.code.isNamedOrBound()) [[likely]] {
      Cell& cell = found.anonymousCell();
      // Most records are reads that fit their cell and involve no update.
      if (record.code.isPlainRead() &&
          (((cell.write ^ record.stamp) | cell.read | (record.stamp & kUpdateBit)) & (kSpanMask | kUpdateBit)) == 0) [[likely]] {
        const Iteration& iteration = iterationOf(record);
        rules_.inspect(cell, {record.stamp, &iteration, 0});
        rememberRead(cell, record, iteration);
        continue;
      }
      if (record.code.kind() <= RecordKind::Modify && fits(cell, record)) {
        access(cell, record, 0);
        continue;
      }
    } else if (record.code.kind() <= RecordKind::Modify && found.exists() && fits(found.cell(), record)) {
      accessNamed(found.cell(), record);
      continue;
    }
    if (consumeRare(record)) return &record - records.data() + 1;
  }
  return 0;
}

void Shard::consume(Batch& batch) {
  batch_ = &batch;
  iterations_ = batch.iterations.data();
  rules_.beginBatch(batch);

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
      catchUp();
      cutAt = consumeBlock({next, std::min(next + kBlock, end)}, current);
      std::swap(current, following);
    }
  }
  catchUp();
}

} // namespace dp
