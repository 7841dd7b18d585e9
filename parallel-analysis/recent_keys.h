#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <utility>

namespace dp {

/// The top `Bits` of a product, which depend on all bits of the key.
template <unsigned Bits> constexpr std::size_t spread(std::uint64_t key) {
  return key * 0x9E37'79B9'7F4A'7C15U >> (64 - Bits);
}

/// Stands before a slow set, so that adding a key again is cheap. It forgets keys at any time.
class RecentKeys {
public:
  RecentKeys() { keys_.fill({~std::uint64_t{0}, 0}); }

  /// Returns false if the key is known to have been added.
  bool add(std::uint64_t key, std::uint64_t detail = 0) {
    auto& known = keys_[spread<kBits>(key + (detail << kDetailShift))];
    if (known.first == key && known.second == detail) return false;
    known = {key, detail};
    return true;
  }

private:
  static constexpr unsigned kBits = 11;
  static constexpr unsigned kDetailShift = 21;

  std::array<std::pair<std::uint64_t, std::uint64_t>, 1U << kBits> keys_;
};

/// Stands before one slow map whose values never move, so that finding one again is cheap.
template <typename Value, unsigned Bits> class RecentValues {
public:
  [[gnu::always_inline]] Value& of(std::unordered_map<std::uint64_t, Value>& map,
                                   std::uint64_t key) {
    auto& [known, value] = places_[spread<Bits>(key)];
    if (known != key || value == nullptr) [[unlikely]]
      value = &map[known = key];
    return *value;
  }

private:
  std::array<std::pair<std::uint64_t, Value*>, 1U << Bits> places_{};
};

} // namespace dp
