#pragma once

#include "parallel-analysis/stamp.h"

#include <vector>

namespace dp {

/// Which of a batch's iterations each dependence hit: a bit each, so that an iteration that
/// conflicts in two shards counts once.
class HitRows {
public:
  /// Takes the hits of dependences that are not reported.
  static constexpr std::uint32_t kDiscardedRow = 0;

  void reset(std::size_t iterations) {
    for (const DependenceId dependence : active_) rowOf_[dependence] = kDiscardedRow;
    active_.clear();
    rowWords_ = (iterations / 64 + 1) * 2;
    bits_.assign(rowWords_, 0);
  }

  /// Where the dependence's bits start. Near and far hits have alternate words.
  std::uint32_t rowOf(DependenceId dependence) {
    if (dependence >= rowOf_.size()) rowOf_.resize(dependence + 1);
    if (rowOf_[dependence] == kDiscardedRow) {
      rowOf_[dependence] = bits_.size();
      bits_.resize(bits_.size() + rowWords_);
      active_.push_back(dependence);
    }
    return rowOf_[dependence];
  }

  void hit(std::size_t row, std::size_t iteration, bool far) {
    bits_[row + iteration / 64 * 2 + (far ? 1 : 0)] |= std::uint64_t{1} << (iteration % 64);
  }

  [[nodiscard]] const std::vector<DependenceId>& active() const { return active_; }
  [[nodiscard]] const std::uint64_t* bitsOf(DependenceId dependence) const {
    return &bits_[rowOf_[dependence]];
  }

private:
  std::vector<std::uint32_t> rowOf_;
  std::vector<DependenceId> active_;
  std::vector<std::uint64_t> bits_;
  std::size_t rowWords_ = 0;
};

} // namespace dp
