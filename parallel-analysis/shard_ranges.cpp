// Applies the records that cover many cells.
#include "parallel-analysis/shard.h"

namespace dp {

/// Neighbours mostly share their history, and then also what an access makes of it.
void Shard::sweep(Record record, const Range& range) {
  constexpr std::uint64_t kElementsAhead = 16;
  const std::uint64_t stride = range.stride;
  const std::uint64_t end = range.address + range.bytes;
  Cell before{.earlier = EarlierReads::kUnlikeAny};
  Cell after{};
  std::uint64_t origin = 0;
  for (std::uint64_t address = range.address; address < end;) {
    const std::uint64_t pageEnd = std::min((address | (kPageBytes - 1)) + 1, end);
    if (!shadow_.holds(address)) {
      address += stride >= kPageBytes ? stride : (pageEnd - address + stride - 1) / stride * stride;
      continue;
    }
    if (const std::uint64_t ahead = address + kElementsAhead * stride; ahead < end)
      shadow_.findCell(ahead).prefetch();
    const Page& page = shadow_.pageOf(address);
    for (; address < pageEnd; address += stride) {
      const CellRef found = page.planes[address % 8].at(address);
      const std::uint64_t here = pairOf(page.ownerOf(address), found.flags());
      if (found.exists() && found.cell() == before && here == origin) [[likely]] {
        found.cell() = after;
        continue;
      }
      record.address = address;
      const bool plain = found.exists() && fits(found.cell(), record);
      before = plain ? found.cell() : Cell{};
      accessElement(record);
      after = plain ? found.cell() : Cell{};
      origin = here;
      if (!plain || !EarlierReads::isInline(before.earlier) ||
          !EarlierReads::isInline(after.earlier))
        before.earlier = EarlierReads::kUnlikeAny;
    }
  }
}

bool Shard::consumeRange(const Record& record) {
  const Range& range = batch_->ranges[record.code.subject()];
  const Record access{range.address, record.stamp, record.iteration, range.code};
  if (range.stride != 0) {
    sweep(access, range);
    return false;
  }
  const RecordKind kind = record.code.kind();
  const bool ends = kind != RecordKind::Range;
  const ObjectId born = kind == RecordKind::Clear ? range.code.subject() : 0;
  // Outside all loops, freeing a block can conflict with nothing.
  const bool accesses = !ends || (kind == RecordKind::Free && iterationOf(record).loopStart != 0);
  bool moved = false;
  shadow_.forEachPage(range.address, range.bytes, !ends || born != 0,
                      [&](Page& page, std::uint64_t begin, std::uint64_t end) {
                        if (accesses && (!ends || page.hasCells()))
                          accessCells(page, {begin, access.stamp, access.iteration, access.code},
                                      end);
                        if (ends) moved |= shadow_.clear(page, begin, end);
                        if (born != 0) moved |= shadow_.setOwner(page, begin, end, born);
                      });
  return moved;
}

} // namespace dp
