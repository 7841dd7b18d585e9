#pragma once

#include <cstddef>
#include <cstdint>

namespace dp {

/// Zeroed memory that costs nothing until it is touched.
class Mapping {
public:
  static constexpr std::size_t kHugePage = std::size_t{2} << 20U;

  /// Huge pages, from `hugeFrom` on, spare the TLB but cost their whole size once touched.
  explicit Mapping(std::size_t bytes, std::size_t hugeFrom = SIZE_MAX);
  Mapping(Mapping&& other) noexcept;
  Mapping& operator=(Mapping&&) = delete;
  ~Mapping();

  [[nodiscard]] void* data() const { return data_; }

private:
  void* start_;
  char* data_;
  std::size_t bytes_;
};

/// A table of `Size` items that start as zeroes, of which few are ever used.
template <typename Item, std::size_t Size> class SparseTable {
public:
  Item& operator[](std::size_t index) const { return items_[index]; }
  /// The item at `index / Divisor`. That division must be exact, and so costs nothing.
  template <std::size_t Divisor> [[nodiscard]] Item& atScaled(std::size_t index) const {
    return *reinterpret_cast<Item*>(reinterpret_cast<char*>(items_) +
                                    index * (sizeof(Item) / Divisor));
  }

private:
  Mapping memory_{Size * sizeof(Item)};
  Item* items_ = static_cast<Item*>(memory_.data());
};

} // namespace dp
