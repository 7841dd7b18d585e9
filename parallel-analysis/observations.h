// What the stages have seen, by id. Each field belongs to one stage of the pipeline.
#pragma once

#include "model/facts.h"
#include "model/region_profile.h"
#include "model/thread_sharing.h"
#include "parallel-analysis/recent_keys.h"
#include "parallel-analysis/stamp.h"

#include <set>
#include <unordered_map>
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
  void add(std::uint32_t high, std::uint32_t low) {
    if (recent_.add(pairOf(high, low))) pairs_.insert(pairOf(high, low));
  }
  void handOver(std::unordered_set<std::uint64_t>& all) { all.merge(pairs_); }

private:
  RecentKeys recent_;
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

/// A loop, or a region that is no loop's body.
using ScopeId = std::uint32_t;
inline constexpr ScopeId kProgramScope = kNone;
constexpr ScopeId scopeOfLoop(LoopId loop) { return loop * 2; }
constexpr ScopeId scopeOfRegion(RegionId region) { return region * 2 + 1; }
constexpr bool isRegionScope(ScopeId scope) { return scope != kProgramScope && scope % 2 == 1; }
constexpr std::uint32_t idOfScope(ScopeId scope) { return scope / 2; }

/// What a statement may be seen to do, besides meeting one of the program's obstacles.
inline constexpr Index kFrees = kNone - 1;
inline constexpr Index kLeftAbruptly = kNone - 2;

/// Filled by the decoding stage.
struct ControlObservations {
  /// Leaves room for a site to be added.
  std::uint64_t newSerial() { return lastSerial += kMaxSites; }

  std::uint64_t lastSerial = 0;
  std::uint64_t instructions = 0;
  AccessCounts accesses;
  std::vector<LoopCounts> loops;
  /// Loop, obstacle, and the site that library code had borrowed.
  std::set<std::tuple<LoopId, Index, SiteId>> obstacles;
  /// Pairs of a loop and a function that ran under it, for functions that name globals.
  std::unordered_set<std::uint64_t> callees;
  std::unordered_set<Index> recursiveFunctions;
  bool ranUnknownCode = false;
  std::set<Index> obstaclesToAll;
  std::set<LoopId> exposedErrno; ///< Unknown code may have read what they left in `errno`.

  std::vector<RegionCounts> regions;
  std::vector<RegionId> newlyAbandoned; ///< Their events still have steps for their statements.
  /// Region, statement, and an obstacle or one of the marks above.
  std::set<std::tuple<RegionId, std::uint32_t, Index>> statementObstacles;
  /// A loop's body, its statement, and a function that ran under that.
  std::set<std::tuple<RegionId, std::uint32_t, Index>> statementCallees;
  /// The instructions of each loop or region, by pairs of the nearest around it and itself.
  std::unordered_map<std::uint64_t, std::uint64_t> nest;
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

/// A dependence between two statements within one run of their region.
struct StatementLink {
  RegionId region = 0;
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  SiteId sink = 0;
  ObjectId object = 0;
  DependenceKind kind{};

  auto operator<=>(const StatementLink&) const = default;
};

/// Filled by the last stage, from the shards of each stream that ends.
struct DataObservations {
  std::vector<std::uint64_t> hits; ///< The iterations that each dependence hit.
  std::vector<Link> links;
  std::set<StatementLink> statementLinks;
  /// Pairs of a loop and an update site whose bytes something else touched in that loop.
  std::unordered_set<std::uint64_t> impureUpdates;
  /// Pairs of update sites that touched the same byte.
  std::unordered_set<std::uint64_t> relatedUpdates;
  /// Pairs of a loop and a site that read its bound after the loop had written it.
  std::unordered_set<std::uint64_t> writtenBounds;
  std::set<ThreadSharing> sharing;
};

} // namespace dp
