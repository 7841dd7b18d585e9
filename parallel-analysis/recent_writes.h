#pragma once

#include "parallel-analysis/stamp.h"

#include <algorithm>
#include <array>
#include <vector>

namespace dp {

/// What the decoder remembers of writes, in tables small enough for the cache.
class RecentWrites {
public:
  /// `pages` takes the address of every page that is written from now on, some more than once.
  void beginBatch(std::vector<std::uint64_t>& pages) {
    pages_ = &pages;
    pages.clear();
    listed_.fill(kNoPage);
  }

  [[gnu::always_inline]] void note(std::uint64_t address, Stamp stamp) {
    noteWord(address / 8, stamp);
    const std::uint64_t page = address >> kPageBits;
    if (listed_[page % kPages] != page) [[unlikely]] {
      listed_[page % kPages] = page;
      pages_->push_back(address % kAddressLimit);
    }
  }

  /// Shards find the pages of a range themselves.
  void noteRange(std::uint64_t address, std::uint64_t bytes, Stamp stamp) {
    if (bytes > kWords * 8) {
      lastLongRange_ = stamp;
      return;
    }
    for (std::uint64_t word = address / 8; word <= (address + bytes - 1) / 8; ++word)
      noteWord(word, stamp);
  }

  /// Addresses share their slots, so this may be false in error. That costs only time.
  bool unchangedSince(std::uint64_t address, Stamp time) {
    Slot& slot = slots_[address / 8 % kWords];
    if (slot.watched != address / 8) [[unlikely]] {
      const Stamp latest = std::max(slot.written[0], slot.written[1]);
      slot = {address / 8, {latest, latest}};
    }
    return slot.written[1] < time && lastLongRange_ < time;
  }

private:
  /// The word last asked about has a stamp of its own, which a sweep over an array leaves alone.
  struct Slot {
    std::uint64_t watched = 0;
    Stamp written[2]{}; ///< Any other word, and that one.
  };

  [[gnu::always_inline]] void noteWord(std::uint64_t word, Stamp stamp) {
    Slot& slot = slots_[word % kWords];
    slot.written[slot.watched == word ? 1 : 0] = stamp;
  }

  static constexpr std::uint64_t kWords = 256;
  static constexpr std::uint64_t kPages = 1024;
  static constexpr std::uint64_t kNoPage = ~std::uint64_t{0};

  Stamp lastLongRange_ = 0;
  std::array<Slot, kWords> slots_{};
  std::array<std::uint64_t, kPages> listed_{};
  std::vector<std::uint64_t>* pages_ = nullptr;
};

} // namespace dp
