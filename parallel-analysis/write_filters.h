// Small tables that know for certain where nothing was written. Addresses share their slots, so
// they may be too cautious, which costs time and never changes a result.
#pragma once

#include "parallel-analysis/stamp.h"

#include <algorithm>
#include <array>

namespace dp {

/// Calls `visit` with the slot of each `1 << UnitBits` bytes of a range.
template <unsigned UnitBits, std::size_t Slots, typename Visit>
void forEachSlot(std::uint64_t address, std::uint64_t bytes, Visit visit) {
  const std::uint64_t last = address + std::min<std::uint64_t>(bytes, Slots << UnitBits) - 1;
  for (std::uint64_t unit = address >> UnitBits; unit <= last >> UnitBits; ++unit) visit(unit % Slots);
}

/// Which addresses a batch writes.
class WrittenLines {
public:
  void clear() { written_.fill(false); }
  void add(std::uint64_t address) { written_[(address >> kLineBits) % kSlots] = true; }
  void add(std::uint64_t address, std::uint64_t bytes) {
    forEachSlot<kLineBits, kSlots>(address, bytes, [&](std::size_t slot) { written_[slot] = true; });
  }
  [[nodiscard]] bool mayHold(std::uint64_t address) const {
    return written_[(address >> kLineBits) % kSlots];
  }

private:
  static constexpr unsigned kLineBits = 8;
  static constexpr std::size_t kSlots = 8192;

  std::array<bool, kSlots> written_{};
};

/// When each word last changed.
class LastWrites {
public:
  void note(std::uint64_t address, Stamp stamp) { stamps_[address / 8 % kSlots] = stamp; }
  void note(std::uint64_t address, std::uint64_t bytes, Stamp stamp) {
    forEachSlot<3, kSlots>(address, bytes, [&](std::size_t slot) { stamps_[slot] = stamp; });
  }
  [[nodiscard]] bool before(std::uint64_t address, Stamp time) const {
    return stamps_[address / 8 % kSlots] < time;
  }

private:
  static constexpr std::size_t kSlots = 2048;

  std::array<Stamp, kSlots> stamps_{};
};

} // namespace dp
