// The cheap way through an innermost loop whose iterations all take one path: if its rows of
// addresses do not meet, one iteration can stand for all but the first and the last.
#pragma once

#include "parallel-analysis/event_table.h"

namespace dp {

/// Past this, finding a sweep's pages would cost more than its accesses.
inline constexpr std::int64_t kMaxStride = 16 * kPageBytes;

struct StridedAccess {
  const MemoryOp* op;
  std::uint64_t address; ///< In the first iteration.
  std::int64_t stride;
  Stamp start; ///< Of its event, in the iteration.

  /// The bytes that it spans in `iterations` iterations from `first` on.
  [[nodiscard]] Range rangeOf(std::uint64_t first, std::uint64_t iterations) const;
};

/// Whether so many iterations carry nothing but on addresses that stay the same. Then every one
/// after the first has the same dependences, and each access can sweep its cells by itself.
bool isSteady(std::span<const StridedAccess> accesses, std::uint64_t iterations);

} // namespace dp
