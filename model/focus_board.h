// The shared memory for the notes of model/focus.h. Programs find it as they find the channel.
#pragma once

#include "model/channel.h"

namespace dp::channel {

inline constexpr int kBoardDescriptor = kDescriptor + 1;
inline constexpr const char* kBoardName = DP_RUNTIME_SYMBOL("focus");

struct FocusBoard {
  struct Slot {
    std::uint64_t offset;
    std::atomic<std::uint64_t> size; ///< 0 until the note is whole.
  };

  std::atomic<bool> overflowed;
  std::atomic<std::uint64_t> slotsUsed;
  std::atomic<std::uint64_t> bytesUsed;
  Slot slots[std::size_t{1} << 17];
  char bytes[std::size_t{30} << 20];
};

} // namespace dp::channel
