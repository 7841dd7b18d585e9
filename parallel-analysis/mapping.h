#pragma once

#include <cstddef>

namespace dp {

/// Zeroed memory that costs nothing until it is touched.
class Mapping {
public:
  explicit Mapping(std::size_t bytes);
  Mapping(Mapping&& other) noexcept;
  Mapping& operator=(Mapping&&) = delete;
  ~Mapping();

  [[nodiscard]] void* data() const { return data_; }

private:
  void* data_;
  std::size_t bytes_;
};

/// A table of `Size` items that start as zeroes, of which few are ever used.
template <typename Item, std::size_t Size> class SparseTable {
public:
  Item& operator[](std::size_t index) const { return items_[index]; }

private:
  Mapping memory_{Size * sizeof(Item)};
  Item* items_ = static_cast<Item*>(memory_.data());
};

} // namespace dp
