#include "parallel-analysis/shard.h"

namespace dp {
namespace {

constexpr Page kUntouched{};

} // namespace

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
    *postponedEnd_++ = {&cell, std::exchange(cell.read, record.stamp), &loop};
  else
    rules_.remember(cell, record.stamp, loop);
}

void Shard::catchUp() {
  for (const Postponed& read : std::span(postponed_.data(), postponedEnd_))
    rules_.keepEarlier(*read.cell, read.last, *read.loop);
  postponedEnd_ = postponed_.data();
}

[[gnu::always_inline]] inline void Shard::access(Cell& cell, const Record& record,
                                                 const Iteration& iteration, ObjectId object) {
  const Access access{record.stamp, &iteration, object};
  if (((cell.write | cell.read | access.stamp) & kUpdateBit) != 0) rules_.checkPurity(cell, access);
  const RecordKind kind = record.code.kind();
  if (kind == RecordKind::Read) {
    rules_.inspect(cell, access);
    return rememberRead(cell, record, iteration);
  }
  if (kind == RecordKind::Modify) rules_.inspect(cell, access);
  rules_.write(cell, access);
}

[[gnu::always_inline]] inline void Shard::accessAny(Cell& cell, const Page& page,
                                                    const Record& record) {
  const Iteration& iteration = iterations_[record.iteration];
  // The compiler drops much of this copy, for storage that belongs to no variable.
  if (!record.code.isNamedOrBound() && page.owners == nullptr)
    return access(cell, record, iteration, 0);
  ObjectId object = record.code.subject();
  if (object == 0 && (object = page.ownerOf(record.address)) != 0)
    rules_.evidence.notePointerAccess(object, iteration);
  if (record.code.readsBound()) rules_.checkBound(cell, {record.stamp, &iteration, object});
  access(cell, record, iteration, object);
}

void Shard::accessCells(Page& page, Record record, std::uint64_t end) {
  const std::uint64_t begin = record.address;
  Stamp neighbour = 0;
  shadow_.forEachCell(page, begin, end, [&](Cell& cell, std::uint64_t address) {
    const Stamp latest = std::max(neighbour, cell.write);
    if ((record.stamp & latest & kUpdateBit) != 0 && address != begin &&
        timeOf(neighbour) != timeOf(cell.write))
      rules_.purity.spoilBoth(latest, record.stamp, iterations_[record.iteration]);
    neighbour = cell.write;
    record.address = address;
    accessAny(cell, page, record);
    catchUp();
  });
  if (record.code.kind() != RecordKind::Read) shadow_.join(page, begin, end);
}

bool Shard::consumeRare(const Record& record) {
  using enum RecordKind;
  catchUp();
  const Iteration& iteration = iterations_[record.iteration];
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
  bool tookCells = false;
  shadow_.forEachPage(
      record.address, range.bytes, !ends || range.object != 0,
      [&](Page& page, std::uint64_t begin, std::uint64_t end) {
        if (!ends || (kind == Free && iteration.loopStart != 0 && page.planes[0] != nullptr))
          accessCells(page, {begin, record.stamp, record.iteration, code}, end);
        if (ends) tookCells |= shadow_.clear(page, begin, end);
        if (ends && range.object != 0) shadow_.setOwner(page, begin, end, range.object);
      });
  return tookCells;
}

[[gnu::always_inline]] inline void Shard::lookUp(const Record* records, Found* found) const {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBlock; ++i) {
    const std::uint64_t address = records[i].address;
    const Page* page = shadow_.findPage(address);
    if (page == nullptr) [[unlikely]]
      page = &kUntouched;
    found[i] = {page, {*page, address}};
    __builtin_prefetch(found[i].hint.cell());
  }
}

[[gnu::noinline]] std::size_t Shard::consumeBlock(std::span<const Record> records,
                                                  const Found* found) {
  for (const Record& record : records) {
    Cell* cell = found->hint.cell();
    if (record.code.kind() <= RecordKind::Modify && found->hint.exists() &&
        ((cell->write ^ record.stamp) & kSpanMask) == 0) [[likely]]
      accessAny(*cell, *found->page, record);
    else if (consumeRare(record))
      return &record - records.data() + 1;
    ++found;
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
  std::array<std::array<Found, kBlock>, 2> blocks{};
  while (next < end) {
    Found* current = blocks[0].data();
    Found* following = blocks[1].data();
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
