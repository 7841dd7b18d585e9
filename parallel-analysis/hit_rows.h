#pragma once

#include "parallel-analysis/observations.h"
#include "parallel-analysis/regions.h"

#include <memory_resource>

namespace dp {

/// A bit for each iteration of one loop in a batch.
class HitRow {
public:
  HitRow() = default;
  explicit HitRow(std::uint64_t* words) : words_(words) {}

  void hit(const Iteration& iteration) const { words_[iteration.hitWord] |= iteration.hitBit; }
  [[nodiscard]] bool hasHit(const Iteration& iteration) const {
    return (words_[iteration.hitWord] & iteration.hitBit) != 0;
  }
  [[nodiscard]] const std::uint64_t* words() const { return words_; }

private:
  std::uint64_t* words_ = nullptr;
};

/// Which of a batch's iterations each dependence hit. All shards share the rows, so an iteration
/// that conflicts in two of them counts once.
class HitRows {
public:
  struct Active {
    DependenceId dependence;
    std::uint32_t tally; ///< That of its loop's invocations.
    HitRow row;
  };

  static std::size_t wordsFor(std::size_t iterations) { return (iterations + 63) / 64; }

  void reset() {
    for (const Active& old : active_) rowOf_[old.dependence] = {};
    active_.clear();
    unreportedFits_ = 0;
    memory_.release();
  }

  /// The row of dependence kNone takes the hits that are not reported.
  HitRow rowOf(DependenceId dependence, std::uint32_t tally, std::size_t iterations) {
    if (dependence == kNone) {
      if (iterations > unreportedFits_) unreported_ = makeRow(unreportedFits_ = iterations);
      return unreported_;
    }
    HitRow& row = growTo(rowOf_, dependence);
    if (row.words() == nullptr) active_.push_back({dependence, tally, row = makeRow(iterations)});
    return row;
  }

  [[nodiscard]] const std::vector<Active>& active() const { return active_; }

private:
  static constexpr std::size_t kUsualBytes = 65'536;

  HitRow makeRow(std::size_t iterations) {
    auto* words =
        std::pmr::polymorphic_allocator<std::uint64_t>(&memory_).allocate(wordsFor(iterations));
    std::fill_n(words, wordsFor(iterations), 0);
    return HitRow(words);
  }

  std::vector<HitRow> rowOf_;
  std::vector<Active> active_;
  HitRow unreported_;
  std::size_t unreportedFits_ = 0;
  std::vector<std::byte> usualMemory_{kUsualBytes};
  std::pmr::monotonic_buffer_resource memory_{usualMemory_.data(), usualMemory_.size()};
};

} // namespace dp
