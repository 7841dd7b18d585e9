// One shard's record of the last accesses to each byte.
//
// A cell covers 1, 2, 4 or 8 aligned bytes that share their history, and is split in halves when
// a narrower access comes. A page keeps its cells in eight planes, one for each offset within a
// word, and a plane exists only once a cell starts there. So 8-byte data costs one plane and
// 4-byte data two, while any access of a cell's own width finds it in two steps.
#pragma once

#include "parallel-analysis/earlier_reads.h"
#include "parallel-analysis/plane_pool.h"

#include <algorithm>
#include <bit>
#include <memory>

namespace dp {

class PageRuns;

/// Points to a cell, or to a plane's first, or to nothing. It also shows, for no extra load,
/// whether the cell exists and what its page's flags are.
class CellRef {
public:
  /// No variable lies on the page.
  static constexpr std::uintptr_t kAnonymous = 1;
  /// The current batch writes somewhere on the page.
  static constexpr std::uintptr_t kWritten = 2;

  static constexpr std::uintptr_t kExists = 4;
  static constexpr std::uintptr_t kFlags = kAnonymous | kWritten | kExists;

  CellRef() = default;
  CellRef(Cell* cell, std::uintptr_t flags)
      : bits_(reinterpret_cast<std::uintptr_t>(cell) | flags | (cell != nullptr ? kExists : 0)) {}

  /// The cell of this plane for the word of the address.
  [[nodiscard]] CellRef at(std::uint64_t address) const {
    return CellRef(bits_ + (address & (kPageBytes - 8)) * (sizeof(Cell) / 8));
  }
  [[nodiscard]] bool exists() const { return has(kExists); }
  [[nodiscard]] bool has(std::uintptr_t flag) const { return (bits_ & flag) != 0; }
  [[nodiscard]] std::uintptr_t flags() const { return bits_ & kFlags; }
  void set(std::uintptr_t flag, bool on) { bits_ = on ? bits_ | flag : bits_ & ~flag; }
  [[nodiscard]] Cell& cell() const { return *std::bit_cast<Cell*>(bits_ & ~kFlags); }
  [[gnu::always_inline]] void prefetch() const {
    __builtin_prefetch(std::bit_cast<void*>(bits_));
    __builtin_prefetch(std::bit_cast<void*>(bits_ + offsetof(Cell, earlier)));
  }

private:
  explicit CellRef(std::uintptr_t bits) : bits_(bits) {}

  std::uintptr_t bits_ = 0;
};

/// A cell is all zero if its bytes belong to a wider one; for a word's first byte, that means an
/// empty word.
struct Page {
  CellRef planes[8];
  /// Null if no variable lies here. Else one for each byte, or just `owner` with a mask of 0.
  ObjectId* owners;
  std::uint32_t ownerMask;
  ObjectId owner;
  PageRuns* runs; ///< If set, these hold its history, and it has no cells.

  [[nodiscard]] bool hasCells() const { return planes[0].exists(); }
  void set(std::uintptr_t flag, bool on) {
    for (CellRef& plane : planes) plane.set(flag, on);
  }
  [[nodiscard]] ObjectId ownerOf(std::uint64_t address) const {
    return owners != nullptr ? owners[address & ownerMask] : 0;
  }
};

class ShadowMemory {
public:
  /// Holds the pages whose numbers leave `shard` when divided by `shards`, a power of two.
  ShadowMemory(unsigned shard, unsigned shards, EarlierReads& earlierReads)
      : earlierReads_(earlierReads), shard_(shard), shards_(shards) {}

  Page& pageOf(std::uint64_t address) {
    Page* page = findPage(address);
    return page != nullptr ? *page : addPages(address);
  }

  /// Null if nothing near the address has been touched.
  [[nodiscard]] Page* findPage(std::uint64_t address) const {
    return directory_[address / kTableBytes] == 0 ? nullptr : &pageOrBlank(address);
  }

  /// A page that must not be changed stands in for one that has not been added.
  [[nodiscard]] Page& pageOrBlank(std::uint64_t address) const {
    const auto blank =
        reinterpret_cast<std::uintptr_t>(&blank_[address % kTableBytes / kPageBytes]);
    return *std::bit_cast<Page*>(blank + directory_[address / kTableBytes]);
  }

  [[nodiscard]] CellRef findCell(std::uint64_t address) const {
    return pageOrBlank(address).planes[address % 8].at(address);
  }

  /// The cells of a short range lie in several planes, whose misses can overlap.
  [[gnu::always_inline]] void prefetch(std::uint64_t address, std::uint64_t bytes) const {
    for (const CellRef& plane : pageOrBlank(address).planes) {
      if (!plane.exists()) continue;
      for (std::uint64_t word = address; word < address + bytes; word += 16)
        plane.at(word).prefetch();
    }
  }

  [[nodiscard]] bool holds(std::uint64_t address) const {
    return ((address >> kPageBits) & (shards_ - 1)) == shard_;
  }

  /// Calls `visit(page, begin, end)` for this shard's parts of the range. Untouched regions are
  /// passed over unless `create` is set.
  template <typename Visit>
  void forEachPage(std::uint64_t address, std::uint64_t bytes, bool create, Visit visit);

  /// Splits cells until they tile the range, which lies in the page, and calls
  /// `visit(cell, address)` for each.
  template <typename Visit>
  void forEachCell(Page& page, std::uint64_t begin, std::uint64_t end, Visit visit);

  /// Splits the cell around the aligned bytes until it covers just them, and returns it. Returns
  /// nothing if they lie in several cells.
  CellRef narrowTo(Page& page, std::uint64_t address, unsigned bytes);

  /// If the word next to the address's is all in cells of this width, an array is being swept for
  /// the first time. Then this splits a few untouched words at once, which is far cheaper.
  void continueArray(Page& page, std::uint64_t address, unsigned bytes);

  /// Joins the cells of a range within the page. They must be alike, and have no nodes.
  void join(Page& page, std::uint64_t begin, std::uint64_t end);
  /// Forgets the range's history. Returns true if that took cells away, as for a whole page.
  bool clear(Page& page, std::uint64_t begin, std::uint64_t end);
  /// Returns true if that changed the references to the page's cells.
  bool setOwner(Page& page, std::uint64_t begin, std::uint64_t end, ObjectId owner);

private:
  static constexpr std::uint64_t kTableBytes = 1U << 30U;
  static constexpr std::size_t kPlaneCells = kPageBytes / 8;

  Page& addPages(std::uint64_t address);
  Cell& cellAt(Page& page, std::uint64_t address) {
    CellRef& plane = page.planes[address % 8];
    if (!plane.exists()) [[unlikely]]
      plane = {static_cast<Cell*>(planes_.take()),
               plane.flags() | (page.owners == nullptr ? CellRef::kAnonymous : 0)};
    return plane.at(address).cell();
  }
  /// Makes a cell start at the address.
  void splitAt(Page& page, std::uint64_t address) {
    const CellRef found = page.planes[address % 8].at(address);
    if (!found.exists() || found.cell().write == 0) narrowTo(page, address, address & -address);
  }

  EarlierReads& earlierReads_;
  unsigned shard_;
  unsigned shards_;
  std::vector<Mapping> tables_;
  SparseTable<Page, kTableBytes / kPageBytes> blank_;
  /// How far each table lies from the blank one, so that a look-up needs no test.
  SparseTable<std::uintptr_t, kAddressLimit / kTableBytes> directory_;
  PlanePool planes_{kPlaneCells * sizeof(Cell)};
  std::vector<std::unique_ptr<ObjectId[]>> owners_;
};

template <typename Visit>
void ShadowMemory::forEachPage(std::uint64_t address, std::uint64_t bytes, bool create,
                               Visit visit) {
  const std::uint64_t end = address + bytes;
  const std::uint64_t stride = kPageBytes * shards_;
  const std::uint64_t first = address >> kPageBits;
  std::uint64_t start = (first + ((shard_ - first) & (shards_ - 1))) << kPageBits;
  while (start < end) {
    if (Page* page = create ? &pageOf(start) : findPage(start)) {
      visit(*page, std::max(start, address), std::min(start + kPageBytes, end));
      start += stride;
    } else {
      start += kTableBytes - start % kTableBytes / stride * stride;
    }
  }
}

template <typename Visit>
void ShadowMemory::forEachCell(Page& page, std::uint64_t begin, std::uint64_t end, Visit visit) {
  if (begin % 8 != 0) splitAt(page, begin);
  if (end % 8 != 0) splitAt(page, end);
  while (begin < end) {
    Cell& cell = cellAt(page, begin);
    const unsigned bytes = spanOf(cell.write);
    visit(cell, begin);
    begin += bytes;
  }
}

} // namespace dp
