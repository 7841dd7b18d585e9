// The loops that ran during a batch, as a tree that every shard can read at any record.
#pragma once

#include "model/facts.h"
#include "parallel-analysis/stamp.h"

#include <algorithm>
#include <ranges>

namespace dp {

struct Iteration;

/// The latest starts of iterations at one depth, as a ring.
struct StartLog {
  Stamp* starts = nullptr;
  std::uint64_t mask = 0;
};

/// Where a statement stands in its region's run.
struct StatementRun {
  Stamp activationStart = 0;  ///< That of the first statement.
  std::uint64_t logIndex = 0; ///< The earlier statements precede it in the log.
  RegionId region = 0;
  std::uint32_t index = 0;
  bool inLoop = false;
};

/// One run of a loop. The root stands for the code outside all loops, and starts at 0. A statement
/// of a region that is followed counts as a loop with one iteration and the id kNone.
struct Invocation {
  Stamp outerStart = 0; ///< The parent's start, here to shorten the search for an ancestor.
  const Invocation* parent = nullptr;
  const Iteration* around = nullptr; ///< The parent's iteration that this one runs in.
  Stamp start = 0;
  Stamp end = 0; ///< Or the batch's end, if that comes first.
  LoopId loop = 0;
  std::uint32_t depth = 0;
  StartLog log;
  const Invocation* farAncestor = nullptr; ///< Keeps a search short under deep recursion.
  const Invocation* outerLoop = nullptr;   ///< The nearest that no run of its own loop encloses.
  std::uint32_t tally = 0;                 ///< Its loop's index among the batch's.
  std::uint32_t registerEnd = 0;           ///< The registers from this one on belong to callees.
  const StatementRun* statement = nullptr; ///< Valid only if it is one.

  [[nodiscard]] bool isStatement() const { return loop == kNone; }
  [[nodiscard]] bool isInLoop() const { return isStatement() ? statement->inLoop : depth > 0; }
  /// Whether the time, which is before its start, lies in an earlier statement of its region's run.
  [[nodiscard]] bool followsStatementAt(Stamp time) const {
    return isStatement() && time >= statement->activationStart;
  }
  /// How many statements back that is, and how long it ran.
  [[nodiscard]] std::pair<std::uint32_t, TimeSpan> statementAt(Stamp time) const {
    const auto startOf = [&](std::uint32_t back) {
      return log.starts[(statement->logIndex - back) & log.mask];
    };
    const std::uint32_t back = *std::ranges::partition_point(
        std::views::iota(1U, statement->index), [&](std::uint32_t n) { return time < startOf(n); });
    return {back, {startOf(back), startOf(back - 1)}};
  }

  /// The outermost of this one and its ancestors that began after `time`, as this one did. Its
  /// parent is the deepest loop that encloses both then and now.
  [[nodiscard]] const Invocation& firstAfter(Stamp time) const {
    constexpr std::uint32_t kShallow = 16;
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
  Stamp loopStart = 0;
  Stamp previousStart = 0; ///< For the first iteration, its own.
  const Invocation* invocation = nullptr;
  std::uint64_t loopKey = 0; ///< Unique to its loop in this batch, and clear where a site would be.
  std::uint64_t logIndex = 0; ///< In its invocation's log.
  /// Its place among its loop's iterations in this batch: a word, and a bit in it.
  std::uint64_t hitWord = 0;
  std::uint64_t hitBit = 0;

  /// The start of the iteration `distance` before this one, or 0 if that is out of reach. Entries
  /// of earlier invocations are earlier still than any source that this one carries.
  [[nodiscard]] Stamp startBefore(std::uint64_t distance) const {
    if (distance >= logIndex || distance > kExactDistance) return 0;
    return invocation->log.starts[(logIndex - distance) & invocation->log.mask];
  }
};

} // namespace dp
