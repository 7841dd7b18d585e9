#pragma once

#include "parallel-analysis/stamp.h"

#include <algorithm>
#include <array>
#include <utility>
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
    if (listed_[page % kPages] != page) [[unlikely]]
      list(page);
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
    if (std::exchange(watched_[slot], address / 8) != address / 8)
      watchedWritten_[slot] = written_[slot];
    return watchedWritten_[slot] < time && lastLongRange_ < time;
  }

private:
  [[gnu::always_inline]] void noteWord(std::uint64_t word, Stamp stamp) {
    written_[word % kWords] = stamp;
    if (watched_[word % kWords] == word) [[unlikely]]
      watched_[word % kWords] = 0;
  }

  [[gnu::noinline]] void list(std::uint64_t page) {
    listed_[page % kPages] = page;
    pages_->push_back((page << kPageBits) % kAddressLimit);
  }

  static constexpr std::uint64_t kWords = 1024;
  static constexpr std::uint64_t kLongRange = 512;
  static constexpr std::uint64_t kPages = 1024;
  static constexpr std::uint64_t kNoPage = ~std::uint64_t{0};

  Stamp lastLongRange_ = 0;
  std::array<Stamp, kWords> written_{};
  std::array<std::uint64_t, kWords> watched_{};
  std::array<Stamp, kWords> watchedWritten_{};
  std::array<std::uint64_t, kPages> listed_{};
  std::vector<std::uint64_t>* pages_ = nullptr;
};

} // namespace dp
