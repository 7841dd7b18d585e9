// Measures how much an iteration writes, which is what a speculative core would have to buffer.
#pragma once

#include "model/footprint.h"
#include "parallel-analysis/batch.h"

namespace dp {

class WriteProbe {
public:
  explicit WriteProbe(Stamp start) : start_(start) {}

  /// Adds what the batch writes before `end`.
  void scan(const Batch& batch, Stamp end);
  /// Past what was scanned, the iteration is taken to go on as it did last.
  [[nodiscard]] double bytesIn(std::uint64_t length) const;

private:
  static constexpr std::uint64_t kHalfInstructions = 100'000;

  void scanBetween(const Batch& batch, Stamp from, Stamp until);
  void addRange(const Range& range);

  Stamp start_;
  Footprint written_;
  std::uint64_t inFirstHalf_ = 0;
  bool pastFirstHalf_ = false;
};

} // namespace dp
