// What the stages have seen, by id. Each field belongs to one stage of the pipeline.
#pragma once

#include "model/facts.h"
#include "model/thread_sharing.h"
#include "parallel-analysis/stamp.h"

#include <set>
#include <unordered_set>
#include <utility>

namespace dp {

constexpr std::uint64_t pairOf(std::uint32_t high, std::uint32_t low) {
  return std::uint64_t{high} << 32U | low;
}
constexpr std::uint32_t highOf(std::uint64_t pair) { return pair >> 32U; }
constexpr std::uint32_t lowOf(std::uint64_t pair) { return static_cast<std::uint32_t>(pair); }

/// The element at `index`, growing the table to hold it.
template <typename Item>
[[gnu::always_inline]] inline Item& growTo(std::vector<Item>& table, std::size_t index) {
  if (index >= table.size()) [[unlikely]]
    table.resize(index + 1);
  return table[index];
}

/// A set of pairs of ids, for which adding a pair again is cheap.
class PairSet {
public:
  PairSet() { recent_.fill(~std::uint64_t{0}); }

  void add(std::uint32_t high, std::uint32_t low) {
    const std::uint64_t pair = pairOf(high, low);
    if (std::exchange(recent_[(high * 31 + low) % recent_.size()], pair) != pair)
      pairs_.insert(pair);
  }
  void handOver(std::unordered_set<std::uint64_t>& all) { all.merge(pairs_); }

private:
  std::array<std::uint64_t, 1024> recent_{};
  std::unordered_set<std::uint64_t> pairs_;
};

struct LoopCounts {
  std::uint64_t invocations = 0;
  std::uint64_t iterations = 0;
  std::uint64_t provedIterations = 0;
  std::uint64_t longestInvocation = 0;
  std::uint64_t instructions = 0;
  bool solved = false; ///< Some invocation was not replayed, but solved as a whole.
  bool leftEarly = false;
  bool cutShort = false;
};

/// Filled by the decoding stage.
struct ControlObservations {
  std::uint64_t streams = 0;
  std::uint64_t instructions = 0;
  AccessCounts accesses;
  std::vector<LoopCounts> loops;
  /// Loop, obstacle, and the site that library code had borrowed.
  std::set<std::tuple<LoopId, Index, SiteId>> obstacles;
  /// Pairs of a loop and a function that ran under it, for functions that name globals.
  std::unordered_set<std::uint64_t> callees;
  std::unordered_set<Index> recursiveFunctions;
  bool ranUnknownCode = false;
};

/// One pair of sites that gave a dependence.
struct Link {
  DependenceId dependence = kNone;
  SiteId source = 0;
  SiteId sink = 0;
  std::uint32_t minDistance = ~0U;
  std::uint32_t maxDistance = 1;
  bool overwritesInput = false;
  Stamp witnessed = 0; ///< When a WAR was first seen. Its source and distance are of that time.
};

/// Filled by the last stage, from the shards of each stream that ends.
struct DataObservations {
  std::vector<std::uint64_t> hits; ///< The iterations that each dependence hit.
  std::vector<Link> links;
  /// Pairs of a loop and an update site whose bytes something else touched in that loop.
  std::unordered_set<std::uint64_t> impureUpdates;
  /// Pairs of update sites that touched the same byte.
  std::unordered_set<std::uint64_t> relatedUpdates;
  /// Pairs of a loop and a site that read its bound after the loop had written it.
  std::unordered_set<std::uint64_t> writtenBounds;
  std::set<ThreadSharing> sharing;
};

} // namespace dp
