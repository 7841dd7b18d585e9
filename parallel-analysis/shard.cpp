#include "parallel-analysis/shard.h"

namespace dp {
namespace {

/// Most records are reads that fit their cell and involve no update.
[[gnu::always_inline]] inline bool isSimpleRead(const Cell& cell, const Record& record) {
  return record.code.isSimpleRead() &&
         (((cell.write ^ record.stamp) | cell.read) & (kSpanMask | kUpdateBit)) == 0;
}

} // namespace
/// A loop that ends in this batch can have no WAR on what the batch does not write.
[[gnu::always_inline]] inline void Shard::rememberUnwritten(Cell& cell, Stamp read) {
  if (cell.read >= lastingStart_) return;
  const Stamp last = cell.replaceRead(read);
  if (last == 0) return;
  EarlierReads::prefetch(cell.earlier);
  *nextDisplaced_++ = {&cell, last};
}

void Shard::keepDisplacedReads() {
  for (const auto& [cell, read] : std::span(displaced_.data(), nextDisplaced_))
    rules_.keepEarlier(*cell, read, **lasting_);
  nextDisplaced_ = displaced_.data();
}

template <RecordKind Kind, bool Named>
[[gnu::always_inline]] inline void Shard::access(CellRef found, const Record& record,
                                                 ObjectId object) {
  Cell& cell = found.cell();
  const Iteration& iteration = iterationOf(record);
  const MemoryAccess<Named> access{record.stamp, &iteration, object};
  rules_.checkPurity(cell, access.stamp, iteration);
  if (Named && Kind != RecordKind::Write) rules_.evidence.noteRead(object, cell.write, iteration);
  if constexpr (Kind != RecordKind::Read) {
    rules_.write<Kind == RecordKind::Modify>(cell, access);
  } else {
    rules_.inspect(cell, access);
    rules_.remember(cell, access.stamp,
                    found.has(CellRef::kWritten) ? *iteration.invocation : **lasting_);
  }
}

template <bool Named>
[[gnu::always_inline]] inline void Shard::access(CellRef found, const Record& record,
                                                 ObjectId object) {
  using enum RecordKind;
  const RecordKind kind = record.code.kind();
  if (kind == Read) return access<Read, Named>(found, record, object);
  if (kind == Write) return access<Write, Named>(found, record, object);
  access<Modify, Named>(found, record, object);
}

[[gnu::always_inline]] inline void Shard::accessNamed(CellRef found, const Record& record) {
  const Iteration& iteration = iterationOf(record);
  if (record.code.readsBound()) rules_.checkBound(found.cell(), record.stamp, iteration);
  ObjectId object = record.code.subject();
  if (object == 0) {
    if (!found.has(CellRef::kAnonymous))
      object = shadow_.findPage(record.address)->ownerOf(record.address);
    if (object == 0) return access<false>(found, record, 0);
    rules_.evidence.notePointerAccess(object, iteration);
  }
  access<true>(found, record, object);
}

void Shard::accessRun(CellRef run, const Record& record) { accessNamed(run, record); }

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
  if (!page.hasCells() && accessRuns(page, record, record.address + bytes, bytes, false)) return;
  CellRef found = page.planes[record.address % 8].at(record.address);
  if (!found.exists() || !fits(found.cell(), record)) {
    shadow_.continueArray(page, record.address, bytes);
    found = shadow_.narrowTo(page, record.address, bytes);
  }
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
  constexpr std::size_t kUnrolled = 8;
  for (const Record* const end = records + kBlock; records != end;
       records += kUnrolled, cells += kUnrolled) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kUnrolled; ++i) {
      const CellRef cell = shadow_.findCell(records[i].address);
      cell.prefetch();
      if (i % 3 == 0) fetchAhead(&records[i]);
      if (i % 4 == 0) __builtin_prefetch(&iterationOf(records[i]));
      cells[i] = cell;
    }
  }
}

[[gnu::noinline]] const Record* Shard::consumeUsual(const Record* next, const Record* end,
                                                    const CellRef* cells) {
  using enum RecordKind;
  constexpr std::uintptr_t kUnwritten = CellRef::kAnonymous;
  constexpr std::uintptr_t kWritten = CellRef::kAnonymous | CellRef::kWritten;
  for (; next != end; ++next, ++cells) {
    const Record& record = *next;
    const CellRef found = *cells;
    if (found.hasOnly<kUnwritten>()) {
      Cell& cell = found.cellWithOnly<kUnwritten>();
      if (isSimpleRead(cell, record) && rules_.isOldNews(cell.write, record.stamp)) [[likely]] {
        rememberUnwritten(cell, record.stamp);
        continue;
      }
    } else if (found.hasOnly<kWritten>()) {
      Cell& cell = found.cellWithOnly<kWritten>();
      if (isSimpleRead(cell, record)) {
        const Iteration& iteration = iterationOf(record);
        rules_.inspect(cell, MemoryAccess<false>{record.stamp, &iteration});
        if (cell.read < iteration.loopStart)
          rules_.remember(cell, record.stamp, *iteration.invocation);
        continue;
      }
      if (record.code.isAnonymous(Modify) && fits(cell, record)) {
        access<Modify, false>({&cell, kWritten}, record, 0);
        continue;
      }
      if (record.code.isAnonymous(Write) && fits(cell, record)) {
        access<Write, false>({&cell, kWritten}, record, 0);
        continue;
      }
    }
    if (record.code.kind() > Modify || !found.exists() || !fits(found.cell(), record)) break;
    accessNamed(found, record);
  }
  return next;
}

const Record* Shard::passLoopStarts(const Record* next, const Record* end) {
  while (next->stamp >= nextLastingStart_) {
    lastingStart_ = (*++lasting_)->start;
    nextLastingStart_ = lasting_ == &batch_->lasting.back() ? kForever : lasting_[1]->start;
  }
  return std::partition_point(
      next, end, [&](const Record& record) { return record.stamp < nextLastingStart_; });
}

std::size_t Shard::consumeBlock(std::span<const Record> records, const CellRef* cells) {
  const Record* const first = records.data();
  const Record* const end = first + records.size();
  for (const Record* next = first; next != end;) {
    const Record* const stop = end[-1].stamp < nextLastingStart_ ? end : passLoopStarts(next, end);
    next = consumeUsual(next, stop, cells + (next - first));
    if (nextDisplaced_ != displaced_.data()) keepDisplacedReads();
    if (next != stop && consumeRare(*next++)) return next - first;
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
  lasting_ = batch.lasting.data();
  lastingStart_ = 0;
  nextLastingStart_ = batch.lasting.size() == 1 ? kForever : lasting_[1]->start;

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
      fetchAhead(iterationOf(*next).invocation);
      fetchAhead(&iterationOf(*next).invocation->outerLoop);
      cutAt = consumeBlock({next, std::min(next + kBlock, end)}, current);
      std::swap(current, following);
    }
  }
}

} // namespace dp
