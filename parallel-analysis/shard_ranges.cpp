// Applies the records that cover many cells, and all records to the pages that are kept as runs.
#include "parallel-analysis/repeated_change.h"
#include "parallel-analysis/usual_accesses.h"

#include <malloc.h>

#include <bit>

namespace dp {

/// As `accessCell`, for a record that the caller has just filled.
[[gnu::always_inline]] inline void Shard::accessCellOfRange(CellRef found, const Record& record,
                                                            ObjectId owner) {
  ObjectId object = record.code.subject();
  AccessCode code = record.code;
  if (object == 0) code.setSubject(owner);
  auto write = std::bit_cast<Stamp>(found);
  const std::uint32_t form = code.form() | found.flags() | CellRef::kAnonymous;
  const bool isUsual = code.subject() == 0
                           ? accessUsual<false>(form, write, record, 0)
                           : (object != 0 || rules_.evidence.knowsPointerAccess(
                                                 owner, code.kind(), iterationOf(record))) &&
                                 accessUsual<true>(form, write, record, code.subject());
  if (!isUsual) [[unlikely]]
    return accessCell(found, Record(record));
  rules_.settle();
  rules_.finder.dependOnWrite(write, record.stamp, iterationOf(record), code);
}

/// Cells that have been alike since a wider access join. Others are likely to be told apart again,
/// as an array's elements are after each copy, and splitting them anew would cost more.
void Shard::accessCells(Page& page, const Record& whole, std::uint64_t end) {
  Record record{whole.address, whole.stamp, whole.iteration, whole.code};
  const std::uint64_t begin = record.address;
  Stamp neighbour = 0;
  RepeatedChange change;
  std::uint64_t alikeFrom = begin;
  const auto joinAlike = [&](std::uint64_t until) {
    if (until - alikeFrom > spanOf(neighbour) && spanOf(neighbour) < 8 && neighbour >= kFirstStamp)
      shadow_.join(page, alikeFrom, until);
    alikeFrom = until;
  };
  shadow_.forEachCell(page, begin, end, [&](Cell& cell, std::uint64_t address) {
    const ObjectId owner = page.ownerOf(address);
    if (change.applyTo(cell, owner)) return;
    const Stamp latest = std::max(neighbour, cell.write);
    if ((record.stamp & latest & kUpdateBit) != 0 && address != begin &&
        timeOf(neighbour) != timeOf(cell.write))
      rules_.purity.spoilBoth(latest, record.stamp, iterationOf(record));
    joinAlike(address);
    neighbour = cell.write;
    const Cell before = cell;
    record.address = address;
    record.stamp = (record.stamp & ~kSpanMask) | (cell.write & kSpanMask);
    accessCellOfRange({&cell, page.planes[0].flags()}, record, owner);
    change.learn(before, cell, owner);
  });
  if (record.code.kind() != RecordKind::Read && end - begin <= 8)
    shadow_.join(page, begin, end);
  else
    joinAlike(end);
}

void Shard::leaveQuietly(Cell& cell, const Record& record) {
  if (record.code.kind() == RecordKind::Read) {
    rules_.remember(cell, record.stamp, iterationOf(record));
    return rules_.settle();
  }
  rules_.earlierReads.clear(cell.earlier);
  cell = {(record.stamp & ~kSpanMask) | (cell.write & kSpanMask), 0, 0};
}

std::vector<PageRuns::Run> Shard::takeRuns(Page& page) {
  // Cells do not come from the heap, and so cannot reuse what their runs leave there.
  constexpr std::uint64_t kTakenBetweenTrims = 32'768;
  if (++runsTaken_ % kTakenBetweenTrims == 0) {
    if (runs_.size() < runs_.bucket_count() / 4) runs_.rehash(0);
    malloc_trim(0);
  }
  page.runs = nullptr;
  return std::move(runs_.extract(&page).mapped()).take();
}

void Shard::turnRunsIntoCells(Page& page, std::uint64_t start) {
  if (page.runs == nullptr) return;
  std::uint64_t address = start;
  for (auto& [end, cell] : takeRuns(page)) {
    if (cell == Cell{}) address = start + end;
    while (address < start + end) {
      const auto bytes = static_cast<unsigned>(
          std::min(std::uint64_t{1} << std::countr_zero(address | spanOf(cell.write)),
                   std::bit_floor(start + end - address)));
      shadow_.narrowTo(page, address, bytes).cell() = {(cell.write & ~kSpanMask) | spanCode(bytes),
                                                       cell.read,
                                                       rules_.earlierReads.copy(cell.earlier)};
      address += bytes;
    }
    rules_.earlierReads.clear(cell.earlier);
  }
}

bool Shard::accessRuns(Page& page, Record record, std::uint64_t end, unsigned element, bool quiet) {
  const std::uint64_t start = record.address & -kPageBytes;
  const bool hasOneOwner = page.ownerMask == 0;
  if (page.runs == nullptr && hasOneOwner) page.runs = &runs_[&page];
  if (!hasOneOwner || !page.runs->admits(record.address - start, end - start, element)) {
    turnRunsIntoCells(page, start);
    return false;
  }
  const std::uintptr_t flags = (page.planes[0].flags() & CellRef::kWritten) |
                               (page.owners == nullptr ? CellRef::kAnonymous : 0);
  page.runs->forEach(record.address - start, end - start, rules_.earlierReads,
                     [&](Cell& cell, std::uint32_t offset) {
                       cell.write = (cell.write & ~kSpanMask) | (record.stamp & kSpanMask);
                       record.address = start + offset;
                       quiet ? leaveQuietly(cell, record) : accessCell({&cell, flags}, record);
                     });
  return true;
}

void Shard::clearRuns(Page& page, std::uint64_t begin, std::uint64_t end) {
  const std::uint64_t start = begin & -kPageBytes;
  if (end - begin < kPageBytes && !page.runs->admits(begin - start, end - start, 1))
    return turnRunsIntoCells(page, start);
  page.runs->forEach(begin - start, end - start, rules_.earlierReads, [&](Cell& cell, auto) {
    rules_.earlierReads.clear(cell.earlier);
    cell = {};
  });
  if (end - begin == kPageBytes) takeRuns(page);
}

void Shard::sweep(Record record, const Range& range) {
  constexpr std::uint64_t kElementsAhead = 16;
  const std::uint64_t stride = range.stride;
  const unsigned bytes = spanOf(record.stamp);
  const std::uint64_t end = range.address + range.bytes;
  RepeatedChange change;
  for (std::uint64_t address = range.address; address < end;) {
    const std::uint64_t pageEnd = std::min((address | (kPageBytes - 1)) + 1, end);
    if (!shadow_.holds(address)) {
      address += stride >= kPageBytes ? stride : (pageEnd - address + stride - 1) / stride * stride;
      continue;
    }
    if (const std::uint64_t ahead = address + kElementsAhead * stride; ahead < end)
      shadow_.findCell(ahead).prefetch();
    Page& page = shadow_.pageOf(address);
    while (address < pageEnd && !page.hasCells()) {
      const std::uint64_t next = stride == bytes ? pageEnd : address + stride;
      record.address = address;
      if (!accessRuns(page, record, next - stride + bytes, bytes, range.quiet)) break;
      address = next;
    }
    for (; address < pageEnd; address += stride) {
      const CellRef found = page.planes[address % 8].at(address);
      const ObjectId owner = page.ownerOf(address);
      const std::uint64_t here = pairOf(owner, found.flags());
      record.address = address;
      if (!found.exists() || !fits(found.cell(), record)) [[unlikely]] {
        change.forget();
        if (range.quiet)
          shadow_.forEachCell(page, address, address + bytes,
                              [&](Cell& cell, auto) { leaveQuietly(cell, Record(record)); });
        else
          accessElement(Record(record));
      } else if (Cell& cell = found.cell(); !change.applyTo(cell, here)) {
        const Cell before = cell;
        range.quiet ? leaveQuietly(cell, Record(record)) : accessCellOfRange(found, record, owner);
        change.learn(before, cell, here);
      }
    }
  }
}

inline bool Shard::clear(Page& page, std::uint64_t begin, std::uint64_t end) {
  if (page.runs != nullptr) [[unlikely]]
    clearRuns(page, begin, end);
  return shadow_.clear(page, begin, end);
}

bool Shard::consumeClear(const Range& range) {
  const ObjectId born = range.code.subject();
  bool moved = false;
  shadow_.forEachPage(range.address, range.bytes, born != 0, [&](Page& page, auto begin, auto end) {
    moved |= clear(page, begin, end);
    if (born != 0) moved |= shadow_.setOwner(page, begin, end, born);
  });
  return moved;
}

bool Shard::consumeRange(const Record& record) {
  constexpr std::uint64_t kShortRange = 128;
  const Range& range = batch_->ranges[record.code.subject()];
  if (const Range* next = &range + 1; next != std::to_address(batch_->ranges.end()) &&
                                      next->stride == 0 && next->bytes <= kShortRange)
    shadow_.prefetch(next->address, next->bytes);
  if (record.code.kind() == RecordKind::Clear) return consumeClear(range);
  Record access{range.address, record.stamp, record.iteration, range.code};
  if (range.stride != 0) {
    sweep(access, range);
    return false;
  }
  const RecordKind kind = record.code.kind();
  const bool ends = kind != RecordKind::Range;
  // Outside all loops, freeing a block can conflict with nothing.
  const bool accesses = !ends || (kind == RecordKind::Free && iterationOf(record).loopStart != 0);
  // An update must see whether the bytes of its element share their history.
  const auto element = static_cast<unsigned>((record.stamp & kUpdateBit) != 0 ? kPageBytes : 1);
  bool moved = false;
  const auto visit = [&](Page& page, std::uint64_t begin, std::uint64_t end) {
    access.address = begin;
    if (accesses && (!ends || page.hasCells() || page.runs != nullptr) &&
        (page.hasCells() || !accessRuns(page, access, end, element, false)))
      accessCells(page, access, end);
    if (ends) moved |= clear(page, begin, end);
  };
  shadow_.forEachPage(range.address, range.bytes, !ends, visit);
  return moved;
}

} // namespace dp
