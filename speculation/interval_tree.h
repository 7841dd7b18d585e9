#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace dp {

/// A balanced tree laid over items that are sorted by `low()`. Each node knows the greatest `end()`
/// below it.
template <typename Item> class IntervalTree {
public:
  explicit IntervalTree(std::span<const Item> items) : items_(items), ends_(items.size()) {
    build(0, items.size());
  }

  [[nodiscard]] std::span<const Item> items() const { return items_; }

  /// Calls `visit` for each item that overlaps `probe`. Returns false as soon as `visit` does.
  template <typename Visit> bool forEachOverlap(const Item& probe, Visit&& visit) const {
    return search(0, items_.size(), probe, visit);
  }

private:
  std::uint64_t build(std::size_t begin, std::size_t end) {
    if (begin == end) return 0;
    const std::size_t middle = (begin + end) / 2;
    return ends_[middle] =
               std::max({items_[middle].end(), build(begin, middle), build(middle + 1, end)});
  }

  template <typename Visit>
  bool search(std::size_t begin, std::size_t end, const Item& probe, Visit& visit) const {
    const std::size_t middle = (begin + end) / 2;
    if (begin == end || ends_[middle] <= probe.low()) return true;
    const Item& item = items_[middle];
    if (!search(begin, middle, probe, visit)) return false;
    if (item.low() >= probe.end()) return true;
    return (item.end() <= probe.low() || visit(item)) && search(middle + 1, end, probe, visit);
  }

  std::span<const Item> items_;
  std::vector<std::uint64_t> ends_;
};

} // namespace dp
