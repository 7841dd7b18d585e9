#pragma once

#include <algorithm>
#include <vector>

namespace dp {

/// Sorts by `key`, and folds each run of equal keys into its first item.
template <typename Item, typename Key, typename Join>
void fold(std::vector<Item>& items, Key key, Join join) {
  std::ranges::stable_sort(items, {}, key);
  std::vector<Item> folded;
  for (Item& item : items) {
    if (!folded.empty() && key(folded.back()) == key(item))
      join(folded.back(), item);
    else
      folded.push_back(std::move(item));
  }
  items = std::move(folded);
}

} // namespace dp
