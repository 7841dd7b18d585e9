// The reads of a cell, since its last write, that came before its latest one.
//
// One read would hide a WAR: in `a[i] = a[i]*2 + a[i+1]` the last is the iteration's own, and the
// first may belong to an outer loop. So a cell keeps a witness for each running loop in an
// earlier iteration of which it was read, as a stack in time order. The stack also has
// one for each earlier statement of a running region.
// Two reads fit in the cell; only the rest need nodes.
#pragma once

#include "parallel-analysis/plane_pool.h"
#include "parallel-analysis/regions.h"

#include <array>
#include <bit>
#include <ranges>
#include <utility>
#include <vector>

namespace dp {

class EarlierReads {
public:
  /// 0 for none, a stamp for one, or the address of a node with the lowest bit set.
  using Stack = std::uint64_t;

  /// Equals no stack that a cell can hold.
  static constexpr Stack kUnlikeAny = 1;

  /// Marks a read that is kept to show which statement made it. Shards may differ in which of
  /// those they keep, so none is ever a loop's witness.
  static constexpr Stamp kForStatement = 2;
  static bool isForStatement(Stamp read) { return (read & kForStatement) != 0; }

  /// Whether the stack may be copied as a plain word.
  static bool isInline(Stack stack) { return !isNode(stack); }
  static bool isOneWitness(Stack stack) { return !isNode(stack) && !isForStatement(stack); }
  static Stamp top(Stack stack) { return isNode(stack) ? nodeOf(stack).top : stack; }

  /// For a stack that is not inline.
  [[gnu::always_inline]] static void prefetch(Stack stack) { __builtin_prefetch(&nodeOf(stack)); }

  static Stamp belowTop(Stack stack) { return isNode(stack) ? top(nodeOf(stack).rest) : 0; }

  void push(Stack& stack, Stamp read) {
    if (stack == 0) {
      stack = read;
      return;
    }
    if (free_[freeCount_ % kFreeLists] == 0) addNodes();
    Stack& free = free_[freeCount_-- % kFreeLists];
    Node& node = nodeOf(free);
    // The list may end here, and then there is no node to refer to.
    __builtin_prefetch(std::bit_cast<const void*>(node.rest), 1);
    node = {read, std::exchange(stack, std::exchange(free, node.rest))};
  }

  void pop(Stack& stack) {
    if (!isNode(stack)) {
      stack = 0;
      return;
    }
    release(std::exchange(stack, nodeOf(stack).rest));
  }

  /// `later` is the outermost running invocation that began after the read. Returns whether the
  /// loop around that would carry the read. Its first such is witness enough.
  [[gnu::always_inline]] bool keepIfCarried(Stack& stack, Stamp read, const Invocation& later) {
    if (read >= later.around->start) return false;
    const Stamp since = later.outerStart;
    for (Stamp earlier = top(stack); earlier >= since; earlier = top(stack)) {
      if (!isForStatement(earlier)) {
        if (belowTop(stack) < since) return true;
        read = earlier;
      }
      pop(stack);
    }
    push(stack, read);
    return true;
  }

  void clear(Stack& stack) {
    while (stack != 0) pop(stack);
  }

  Stack copy(Stack stack) {
    if (!isNode(stack)) return stack;
    std::vector<Stamp> reads;
    for (; isNode(stack); stack = nodeOf(stack).rest) reads.push_back(nodeOf(stack).top);
    for (const Stamp read : std::views::reverse(reads)) push(stack, read);
    return stack;
  }

private:
  struct Node {
    Stamp top = 0;
    Stack rest = 0;
  };

  static bool isNode(Stack stack) { return (stack & 1U) != 0; }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  static Node& nodeOf(Stack stack) { return *reinterpret_cast<Node*>(stack - 1); }

  void release(Stack node) {
    nodeOf(node).rest = std::exchange(free_[++freeCount_ % kFreeLists], node);
  }

  [[gnu::noinline]] void addNodes() {
    auto* nodes = static_cast<Node*>(blocks_.take());
    for (std::size_t i = kBlockNodes; i-- > 0;) release(reinterpret_cast<Stack>(&nodes[i]) | 1U);
  }

  static constexpr std::size_t kBlockNodes = 256;
  /// Free nodes lie all over the memory. Taking turns gives each list time to fetch its next.
  static constexpr std::size_t kFreeLists = 16;

  PlanePool blocks_{kBlockNodes * sizeof(Node)};
  std::array<Stack, kFreeLists> free_{};
  std::size_t freeCount_ = 0;
};

/// The history of some bytes that share it.
struct Cell {
  Stamp write; ///< Its span code is the cell's.
  Stamp read;
  EarlierReads::Stack earlier;

  /// Keeps the read if it is the first since that time. Returns the one that it displaces, or 0.
  Stamp keepRead(Stamp later, Stamp since) {
    return read >= since ? 0 : std::exchange(read, later & ~kSpanMask);
  }
  /// It keeps its width, since the next life of its bytes is likely to use the same.
  void clear(EarlierReads& earlierReads) {
    earlierReads.clear(earlier);
    write &= kSpanMask;
    read = 0;
  }
  bool operator==(const Cell&) const = default;
};

} // namespace dp
