// The loops that ran during a batch, as a tree that every shard can read at any record.
#pragma once

#include "model/facts.h"
#include "parallel-analysis/stamp.h"

#include <algorithm>
#include <ranges>

namespace dp {

struct Invocation;
struct Iteration;

/// The latest starts of iterations at one depth, as a ring.
struct StartLog {
  Stamp* starts = nullptr;
  std::uint64_t mask = 0;
  std::uint64_t first = 0; ///< The index of an invocation's first iteration.

  /// Earlier statements of a region's run precede a statement, at negative positions.
  [[nodiscard]] Stamp& operator[](std::uint64_t position) const {
    return starts[(first + position) & mask];
  }
};

/// Where a statement stands in its region's run.
struct StatementRun {
  Stamp activationStart = 0;            ///< That of the first statement.
  const Invocation* previous = nullptr; ///< The statement before, if the batch has it.
  RegionId region = 0;
  std::uint16_t index = 0;
  bool inLoop = false;
};

/// One run of a loop. The root stands for the code outside all loops, and starts at 0. A statement
/// of a region that is followed counts as a loop with one iteration and the id kNone.
struct alignas(64) Invocation {
  /// Up to this depth, a search goes from parent to parent.
  static constexpr std::uint32_t kShallow = 16;

  Stamp outerStart = 0; ///< The parent's start, here to shorten the search for an ancestor.
  const Invocation* parent = nullptr;
  const Iteration* around = nullptr; ///< The parent's iteration that this one runs in.
  Stamp start = 0;
  Stamp end = 0; ///< Or the batch's end, if that comes first.
  LoopId loop = 0;
  std::uint32_t depth = 0;
  std::uint32_t tally = 0;                 ///< Its loop's index among the batch's.
  std::uint32_t registerEnd = 0;           ///< The registers from this one on belong to callees.
  const Invocation* farAncestor = nullptr; ///< Keeps a search short under deep recursion.
  const Invocation* outerLoop = nullptr;   ///< Skips those that a run of their own loop encloses.
  StartLog log;
  StatementRun statement; ///< Valid only if it is one.

  [[nodiscard]] bool isStatement() const { return loop == kNone; }
  [[nodiscard]] bool isInLoop() const { return isStatement() ? statement.inLoop : depth > 0; }
  /// Whether the time, which is before its start, lies in an earlier statement of its region's run.
  [[nodiscard]] bool followsStatementAt(Stamp time) const {
    return isStatement() && time >= statement.activationStart;
  }
  /// When the statement so many before this one began.
  [[nodiscard]] Stamp statementStart(std::uint32_t back) const { return log[-std::uint64_t{back}]; }
  /// How many statements back the time lies.
  [[nodiscard]] std::uint32_t statementsSince(Stamp time) const {
    if (time >= statementStart(1)) return 1;
    return *std::ranges::partition_point(
        std::views::iota(2U, std::uint32_t{statement.index}),
        [&](std::uint32_t back) { return time < statementStart(back); });
  }

  /// The outermost of this one and its ancestors that began after `time`, as this one did. Its
  /// parent is the deepest loop that encloses both then and now.
  [[nodiscard]] const Invocation& firstAfter(Stamp time) const {
    const Invocation* found = this;
    if (time >= outerStart) return *this;
    while (found->depth > kShallow && time < found->outerStart) [[unlikely]]
      found = time < found->farAncestor->start ? found->farAncestor : found->parent;
    while (time < found->outerStart) found = found->parent;
    return *found;
  }
};

/// A source stamp before `start` but not before `loopStart` is carried by this iteration's loop.
struct alignas(64) Iteration {
  Stamp start = 0;
  Stamp previousStart = 0; ///< For the first iteration, its own.
  Stamp loopStart = 0;
  /// No loop carries a source between this and `loopStart`, and no earlier statement holds one.
  Stamp quietFrom = 0;
  const Invocation* invocation = nullptr;
  std::uint64_t loopKey = 0;  ///< See `keyOfLoop`.
  std::uint32_t position = 0; ///< In its invocation's log.
  /// Its place among its loop's iterations in this batch: a word, and a bit in it.
  std::uint32_t hitWord = 0;
  std::uint64_t hitBit = 0;

  /// The start of the iteration `distance` before this one, or 0 if that is out of reach.
  [[nodiscard]] Stamp startBefore(std::uint64_t distance) const {
    if (distance > position || distance > kExactDistance) return 0;
    return invocation->log[position - distance];
  }
};

} // namespace dp
