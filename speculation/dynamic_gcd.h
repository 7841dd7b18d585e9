// SD3's Dynamic-GCD: which accesses of two strided rows share a byte. Its cost depends on their
// widths, and not on their counts.
#pragma once

#include "speculation/stride_trace.h"

#include <functional>

namespace dp {

/// Indexes of accesses in a row.
struct Progression {
  std::uint64_t first = 0;
  std::int64_t step = 0;
  std::uint64_t count = 0;

  [[nodiscard]] std::uint64_t at(std::uint64_t term) const { return first + step * term; }
  [[nodiscard]] std::uint64_t last() const { return at(count - 1); }
};

/// If `paired`, each term of `a` conflicts with the same term of `b`, and `a` rises. Otherwise, as
/// where a stride is zero, both rise and each term of one conflicts with every term of the other.
struct Conflicts {
  Progression a;
  Progression b;
  bool paired = false;
};

/// Calls `visit` with disjoint sets that together hold all conflicts, until it returns false.
void dynamicGcd(const Strided& a, const Strided& b,
                const std::function<bool(const Conflicts&)>& visit);

} // namespace dp
