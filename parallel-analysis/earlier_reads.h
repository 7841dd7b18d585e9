// The reads of a cell, since its last write, that came before its latest one.
//
// The latest read alone would hide a WAR: in `a[i] = a[i]*2 + a[i+1]` it is the iteration's own.
// So a cell keeps one read for each running loop in an earlier iteration of which it was read, as
// a stack in time order. A single read fits in the cell; only the rest need nodes.
#pragma once

#include "parallel-analysis/stamp.h"

#include <utility>
#include <vector>

namespace dp {

class EarlierReads {
public:
  /// 0 for none, a stamp for one, or the index of a node with the lowest bit set.
  using Stack = std::uint64_t;

  [[nodiscard]] Stamp top(Stack stack) const { return isNode(stack) ? nodeOf(stack).top : stack; }

  void push(Stack& stack, Stamp read) {
    read &= ~kSpanMask;
    if (stack == 0) {
      stack = read;
      return;
    }
    if (free_ == 0) {
      free_ = nodes_ * 2 + 1;
      if (nodes_++ % kBlockNodes == 0) blocks_.emplace_back(kBlockNodes);
    }
    Node& node = nodeOf(free_);
    node = {read, std::exchange(stack, std::exchange(free_, node.rest))};
  }

  void pop(Stack& stack) {
    if (!isNode(stack)) {
      stack = 0;
      return;
    }
    Node& node = nodeOf(stack);
    const Stack rest = std::exchange(node.rest, free_);
    free_ = std::exchange(stack, rest);
  }

  void clear(Stack& stack) {
    while (stack != 0) pop(stack);
  }

  Stack copy(Stack stack) {
    if (!isNode(stack)) return stack;
    std::vector<Stamp> reads;
    for (; isNode(stack); stack = nodeOf(stack).rest) reads.push_back(nodeOf(stack).top);
    for (auto read = reads.rbegin(); read != reads.rend(); ++read) push(stack, *read);
    return stack;
  }

  void prefetch(Stack stack) const {
    if (isNode(stack)) __builtin_prefetch(&nodeOf(stack));
  }

private:
  static constexpr std::uint64_t kBlockNodes = 4096;

  struct Node {
    Stamp top = 0;
    Stack rest = 0;
  };

  static bool isNode(Stack stack) { return (stack & 1U) != 0; }
  Node& nodeOf(Stack stack) { return blocks_[stack / 2 / kBlockNodes][stack / 2 % kBlockNodes]; }
  [[nodiscard]] const Node& nodeOf(Stack stack) const {
    return blocks_[stack / 2 / kBlockNodes][stack / 2 % kBlockNodes];
  }

  std::vector<std::vector<Node>> blocks_;
  std::uint64_t nodes_ = 0;
  Stack free_ = 0;
};

} // namespace dp
