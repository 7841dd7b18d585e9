// In which iteration each execution of an instruction fell.
#pragma once

#include "speculation/dynamic_gcd.h"

namespace dp {

class IterationMap {
public:
  void clear() {
    stretches_.clear();
    executions_ = 0;
  }
  /// It ran `each` times in each of `count` iterations from `first` on, which follow all so far.
  void add(std::uint64_t first, std::uint64_t count, std::uint64_t each);

  [[nodiscard]] std::uint64_t executions() const { return executions_; }
  [[nodiscard]] std::uint64_t iterationOf(std::uint64_t execution) const {
    return stretchOf(execution).iterationOf(execution);
  }

  struct Orders {
    bool aFirst = false;
    bool bFirst = false;
  };

  /// Notes whether, in any pair, one execution falls in an earlier iteration than the other.
  /// The progressions are paired, and count executions.
  static void compare(const IterationMap& a, const IterationMap& b, const Conflicts& conflicts,
                      Orders& orders);

private:
  /// Iterations that each hold as many executions.
  struct Stretch {
    std::uint64_t firstExecution;
    std::uint64_t endExecution;
    std::uint64_t firstIteration;
    std::uint64_t each;

    [[nodiscard]] std::uint64_t iterationOf(std::uint64_t execution) const {
      return firstIteration + (execution - firstExecution) / each;
    }
  };

  [[nodiscard]] const Stretch& stretchOf(std::uint64_t execution) const;
  static void compareWithin(const Stretch& a, const Stretch& b, const Conflicts& conflicts,
                            std::uint64_t term, std::uint64_t end, Orders& orders);

  std::vector<Stretch> stretches_;
  std::uint64_t executions_ = 0;
};

} // namespace dp
