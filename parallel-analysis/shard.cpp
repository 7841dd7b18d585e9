#include "parallel-analysis/shard.h"

namespace dp {
namespace {

/// How many records ahead a cell is found and fetched; about one trip to memory.
constexpr std::size_t kLookahead = 16;

struct Found {
  const Page* page;
  Cell* cell; ///< Null if there was none yet.
};

} // namespace

[[gnu::always_inline]] inline void Shard::access(Cell& cell, const Page& page,
                                                 const Record& record) {
  const Iteration& iteration = iterations_[record.iteration];
  Access access{record.stamp, &iteration, record.code.subject()};
  if (page.owners != nullptr && access.object == 0) {
    access.object = page.ownerOf(record.address);
    if (access.object != 0) rules_.evidence.notePointerAccess(access.object, iteration);
  }
  rules_.checkPurity(cell, access);
  const RecordKind kind = record.code.kind();
  if (kind != RecordKind::Write) rules_.inspect(cell, access, record.code.readsBound());
  if (kind != RecordKind::Read) return rules_.write(cell, access);
  if (cell.read >= iteration.loopStart) return;
  // A loop that ends in this batch can have no WAR on what the batch does not write.
  const Invocation* loop = iteration.invocation;
  rules_.remember(cell, access.stamp, batch_->written.mayHold(record.address) ? *loop : *loop->lasting);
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
    access(cell, page, record);
  });
  if (record.code.kind() != RecordKind::Read) shadow_.join(page, begin, end);
}

bool Shard::consumeRare(const Record& record) {
  using enum RecordKind;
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

void Shard::consume(Batch& batch) {
  batch_ = &batch;
  iterations_ = batch.iterations.data();
  rules_.beginBatch(batch);

  const Record* const records = batch.records[index_];
  const std::size_t count = batch.ends[index_] - records;
  std::array<Found, kLookahead> ahead{};
  // Past the end lie old records, whose addresses are as harmless to look up as any.
  const auto lookUp = [&](std::size_t next) {
    const std::uint64_t address = records[next].address;
    const Page* page = shadow_.findPage(address);
    Cell* cell = page == nullptr ? nullptr : page->cellAt(address);
    if (cell != nullptr) __builtin_prefetch(cell);
    ahead[next % kLookahead] = {page, cell};
  };

  for (std::size_t next = 0; next < count;) {
    for (std::size_t i = next; i < next + kLookahead; ++i) lookUp(i);
    while (next < count) {
      const Record& record = records[next];
      const Found found = ahead[next % kLookahead];
      lookUp(next++ + kLookahead);
      if (record.code.kind() <= RecordKind::Modify && found.cell != nullptr &&
          ((found.cell->write ^ record.stamp) & kSpanMask) == 0) [[likely]]
        access(*found.cell, *found.page, record);
      else if (consumeRare(record))
        break;
    }
  }
}

} // namespace dp
