#include "parallel-analysis/shadow_memory.h"

#include <bit>
#include <cwchar>

namespace dp {

Page& ShadowMemory::addPages(std::uint64_t address) {
  const void* table = tables_.emplace_back(kTableBytes / kPageBytes * sizeof(Page)).data();
  directory_[address / kTableBytes] =
      reinterpret_cast<std::uintptr_t>(table) - reinterpret_cast<std::uintptr_t>(&blank_[0]);
  return *findPage(address);
}

CellRef ShadowMemory::narrowTo(Page& page, std::uint64_t address, unsigned bytes) {
  std::uint64_t start = address & ~std::uint64_t{7};
  for (unsigned half = 4; half >= bytes; half /= 2) {
    Cell& cell = cellAt(page, start);
    if (spanOf(cell.write) == half * 2) {
      cell.write = (cell.write & ~kSpanMask) | spanCode(half);
      cellAt(page, start + half) = {cell.write, cell.read, earlierReads_.copy(cell.earlier)};
    }
    start += address & half;
  }
  return spanOf(cellAt(page, address).write) == bytes ? page.planes[address % 8].at(address)
                                                      : CellRef();
}

void ShadowMemory::continueArray(Page& page, std::uint64_t address, unsigned bytes) {
  constexpr unsigned kWordsAhead = 16;
  const auto isInPage = [&](std::uint64_t word) { return (word ^ address) < kPageBytes; };
  const auto isSplit = [&](std::uint64_t word) {
    for (unsigned offset = 0; offset < 8; offset += bytes)
      if (const CellRef found = page.planes[offset].at(word);
          !found.exists() || spanOf(found.cell().write) != bytes)
        return false;
    return true;
  };
  if (bytes == 8 || cellAt(page, address & ~std::uint64_t{7}) != Cell{}) return;
  for (const std::int64_t step : {8, -8}) {
    std::uint64_t word = address & ~std::uint64_t{7};
    if (!isInPage(word - step) || !isSplit(word - step)) continue;
    for (unsigned done = 0; done < kWordsAhead && isInPage(word) && cellAt(page, word) == Cell{};
         ++done, word += step)
      for (unsigned offset = 0; offset < 8; offset += bytes)
        cellAt(page, word + offset).write = spanCode(bytes);
  }
}

void ShadowMemory::join(Page& page, std::uint64_t begin, std::uint64_t end) {
  while (begin < end) {
    const auto span = static_cast<unsigned>(
        std::min(std::uint64_t{1} << std::countr_zero(begin | 8U), std::bit_floor(end - begin)));
    Cell& first = cellAt(page, begin);
    for (std::uint64_t next = begin + spanOf(first.write); next < begin + span;)
      next += spanOf(std::exchange(cellAt(page, next), {}).write);
    first.write = (first.write & ~kSpanMask) | spanCode(span);
    begin += span;
  }
}

bool ShadowMemory::clear(Page& page, std::uint64_t begin, std::uint64_t end) {
  if (!page.hasCells()) return false;
  constexpr std::uint64_t kLongRange = 256;
  const std::uint64_t firstWord = end - begin < kLongRange ? end : (begin + 7) & ~std::uint64_t{7};
  const std::uint64_t pastWords = std::max(firstWord, end & ~std::uint64_t{7});
  const auto clearCells = [&](std::uint64_t from, std::uint64_t until) {
    if (from < until)
      forEachCell(page, from, until, [&](Cell& cell, auto) { cell.clear(earlierReads_); });
  };
  clearCells(begin, firstWord);
  clearCells(pastWords, end);
  // Most of a large buffer is seldom used, and is quick to pass once its words are whole.
  for (std::uint64_t word = firstWord; word < pastWords; word += 8)
    if (page.planes[0].at(word).cell() != Cell{})
      forEachCell(page, word, word + 8, [&](Cell& cell, auto) {
        cell.clear(earlierReads_);
        cell.write = 0;
      });
  if (end - begin < kPageBytes) return false;
  for (CellRef& plane : page.planes)
    if (plane.exists())
      planes_.give(&std::exchange(plane, {nullptr, plane.flags() & CellRef::kWritten}).cell());
  return true;
}

bool ShadowMemory::setOwner(Page& page, std::uint64_t begin, std::uint64_t end, ObjectId owner) {
  const bool wasAnonymous = page.owners == nullptr;
  if (wasAnonymous) page.set(CellRef::kAnonymous, false);
  if (page.ownerMask == 0 && end - begin == kPageBytes) {
    page.owner = owner;
    page.owners = &page.owner;
    return wasAnonymous;
  }
  if (page.ownerMask == 0) {
    page.owners = owners_.emplace_back(std::make_unique<ObjectId[]>(kPageBytes)).get();
    page.ownerMask = kPageBytes - 1;
    std::fill_n(page.owners, kPageBytes, page.owner);
  }
  // At -O2, a plain fill takes one owner at a time.
  static_assert(sizeof(wchar_t) == sizeof(ObjectId));
  std::wmemset(reinterpret_cast<wchar_t*>(page.owners + begin % kPageBytes),
               static_cast<wchar_t>(owner), end - begin);
  return wasAnonymous;
}

} // namespace dp
