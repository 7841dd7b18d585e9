#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace dp {

/// The same numbers for a seed on every platform.
class Dice {
public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % (high - low + 1));
  }
  std::uint32_t below(std::uint64_t limit) { return engine_() % limit; }
  bool oneIn(unsigned odds) { return below(odds) == 0; }
  std::int64_t among(std::initializer_list<std::int64_t> choices) {
    return choices.begin()[below(choices.size())];
  }

private:
  std::mt19937_64 engine_;
};

} // namespace dp
