// A strided event stands for many iterations of a loop, each the same event with its addresses
// moved on by a constant.
#pragma once

#include "model/channel.h"
#include "parallel-analysis/event_table.h"

namespace dp {

class Strides {
public:
  /// `words` are a Repeat's: the header, the count, then a base and a stride for each address.
  explicit Strides(const channel::Word* words) : words_(words) {}

  [[nodiscard]] std::uint64_t count() const { return words_[1]; }
  [[nodiscard]] std::int64_t strideOf(const MemoryOp& op) const {
    return static_cast<std::int64_t>(words_[std::size_t{2} * op.slot + 1]);
  }
  [[nodiscard]] std::uint64_t wordAt(std::size_t slot, std::uint64_t iteration) const {
    return words_[2 * slot] + words_[2 * slot + 1] * iteration;
  }

  /// The bytes that the access spans in `iterations` iterations from `first` on.
  [[nodiscard]] Range rangeOf(const MemoryOp& op, std::uint64_t first,
                              std::uint64_t iterations) const;

  /// Whether the loop carries nothing but on addresses that stay the same. Then every iteration
  /// after the first has the same dependences, and each access can sweep its cells by itself.
  [[nodiscard]] bool isSteady(std::span<const MemoryOp> accesses) const;

private:
  [[nodiscard]] bool meetAcrossIterations(const MemoryOp& a, const MemoryOp& b) const;

  const channel::Word* words_;
};

} // namespace dp
