// Applies the records that cover many cells, and all records to the pages that are kept as runs.
#include "parallel-analysis/repeated_change.h"
#include "parallel-analysis/shard.h"

#include <bit>

namespace dp {

void Shard::leaveQuietly(Cell& cell, const Record& record) {
  if (record.code.kind() == RecordKind::Read)
    return rules_.remember(cell, record.stamp, iterationOf(record));
  rules_.earlierReads.clear(cell.earlier);
  cell = {(record.stamp & ~kSpanMask) | (cell.write & kSpanMask), 0, 0};
}

std::vector<PageRuns::Run> Shard::takeRuns(Page& page) {
  spareRuns_.push_back(std::exchange(page.runs, nullptr));
  return spareRuns_.back()->take();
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
  if (page.runs == nullptr && hasOneOwner) {
    if (spareRuns_.empty()) spareRuns_.push_back(&runs_.emplace_back());
    page.runs = spareRuns_.back();
    spareRuns_.pop_back();
  }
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
      const std::uint64_t here = pairOf(page.ownerOf(address), found.flags());
      if (found.exists() && change.applyTo(found.cell(), here)) [[likely]]
        continue;
      record.address = address;
      const bool plain = found.exists() && fits(found.cell(), record);
      const Cell before = plain ? found.cell() : Cell{};
      if (range.quiet)
        shadow_.forEachCell(page, address, address + bytes,
                            [&](Cell& cell, auto) { leaveQuietly(cell, record); });
      else
        accessElement(record);
      if (plain)
        change.learn(before, found.cell(), here);
      else
        change.forget();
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
  const Range& range = batch_->ranges[record.code.subject()];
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
    page.prefetch(begin, end);
    if (accesses && (!ends || page.hasCells() || page.runs != nullptr) &&
        (page.hasCells() || !accessRuns(page, access, end, element, false)))
      accessCells(page, access, end);
    if (ends) moved |= clear(page, begin, end);
  };
  shadow_.forEachPage(range.address, range.bytes, !ends, visit);
  return moved;
}

} // namespace dp
