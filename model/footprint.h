#pragma once

#include <bitset>
#include <cstdint>
#include <unordered_map>

namespace dp {

/// The size of a set of addresses, in whole words.
class Footprint {
public:
  void add(std::uint64_t address, std::uint64_t bytes) {
    // So long a range fills any buffer, whatever it overlaps.
    if (bytes > kLongRange) words_ += bytes / 8;
    if (bytes > kLongRange || bytes == 0) return;
    for (std::uint64_t word = address / 8; word <= (address + bytes - 1) / 8; ++word) {
      if (latest_ == nullptr || word / kBlockWords != latestBlock_)
        latest_ = &blocks_[latestBlock_ = word / kBlockWords];
      words_ += latest_->test(word % kBlockWords) ? 0 : 1;
      latest_->set(word % kBlockWords);
    }
  }
  [[nodiscard]] std::uint64_t bytes() const { return words_ * 8; }

private:
  static constexpr std::uint64_t kBlockWords = 512;
  static constexpr std::uint64_t kLongRange = 65'536;

  std::unordered_map<std::uint64_t, std::bitset<kBlockWords>> blocks_;
  std::bitset<kBlockWords>* latest_ = nullptr;
  std::uint64_t latestBlock_ = 0;
  std::uint64_t words_ = 0;
};

} // namespace dp
