#pragma once

#include "parallel-analysis/stamp.h"

#include <algorithm>
#include <array>
#include <utility>

namespace dp {

/// What the decoder remembers of writes, in tables small enough for the cache.
class RecentWrites {
public:
  /// `pages` takes an address in every page that is written from now on, in some more than one.
  void beginBatch(std::uint64_t* pages) {
    nextPage_ = pages;
    listed_.fill(kNoPage);
  }
  [[nodiscard]] std::uint64_t* endOfPages() const { return nextPage_; }

  [[gnu::always_inline]] void noteWord(std::uint64_t word, Stamp stamp) {
    Slot& slot = slots_[word % kWords];
    slot.written = stamp;
    if (slot.watched == word) [[unlikely]]
      slot.watched = 0;
  }

  [[gnu::always_inline]] void note(std::uint64_t address, Stamp stamp) {
    noteWord(address / 8, stamp);
    const std::uint64_t page = address >> kPageBits;
    if (listed_[page % kPages] == page) [[likely]]
      return;
    listed_[page % kPages] = page;
    *nextPage_++ = address;
  }

  /// Shards find the pages of a range themselves.
  void noteRange(std::uint64_t address, std::uint64_t bytes, Stamp stamp) {
    if (bytes > kLongRange) {
      lastLongRange_ = stamp;
      return;
    }
    for (std::uint64_t word = address / 8; word <= (address + bytes - 1) / 8; ++word)
      noteWord(word, stamp);
  }

  /// Addresses share their slots, so this may be false in error. That costs only time. A word that
  /// is asked about is watched, so that a sweep through the others does not hide it.
  bool unchangedSince(std::uint64_t address, Stamp time) {
    const std::uint64_t slot = address / 8 % kWords;
    if (std::exchange(slots_[slot].watched, address / 8) != address / 8)
      watchedWritten_[slot] = slots_[slot].written;
    return watchedWritten_[slot] < time && lastLongRange_ < time;
  }

private:
  struct alignas(16) Slot {
    Stamp written = 0;
    std::uint64_t watched = 0;
  };

  static constexpr std::uint64_t kWords = 1024;
  static constexpr std::uint64_t kLongRange = 512;
  static constexpr std::uint64_t kPages = 1024;
  static constexpr std::uint64_t kNoPage = ~std::uint64_t{0};

  Stamp lastLongRange_ = 0;
  std::array<Slot, kWords> slots_{};
  std::array<Stamp, kWords> watchedWritten_{};
  std::array<std::uint64_t, kPages> listed_{};
  std::uint64_t* nextPage_ = nullptr;
};

} // namespace dp
