#pragma once

#include "parallel-analysis/earlier_reads.h"

namespace dp {

/// The cells that one access covers mostly share their history, and then also what it makes of it.
/// `origin` stands for all else that the result depends on.
class RepeatedChange {
public:
  /// Returns false if the cell is unlike the last one learnt.
  bool applyTo(Cell& cell, std::uint64_t origin) const {
    if (cell != before_ || origin != origin_) return false;
    cell = after_;
    return true;
  }

  void learn(const Cell& before, const Cell& after, std::uint64_t origin) {
    before_ = before;
    after_ = after;
    origin_ = origin;
    if (!EarlierReads::isInline(before.earlier) || !EarlierReads::isInline(after.earlier)) forget();
  }
  void forget() { before_.earlier = EarlierReads::kUnlikeAny; }

private:
  Cell before_{.earlier = EarlierReads::kUnlikeAny};
  Cell after_{};
  std::uint64_t origin_ = 0;
};

} // namespace dp
