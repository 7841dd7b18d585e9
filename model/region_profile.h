// What the runs observed of a control region: how long its statements took, and what joined them.
#pragma once

#include "model/opportunities.h"
#include "model/region_facts.h"

#include <algorithm>
#include <bitset>
#include <set>

namespace dp {

/// Runs of a region that lie this deep in others of it, or deeper, are counted together.
inline constexpr std::uint32_t kRecursionLevels = 64;

/// The analyser forgets that so long a statement read some bytes, once one that waits for it has
/// read them too: whatever overwrites them must then wait for, or be renamed around, that one.
inline constexpr std::uint64_t kLongStatement = 20'000;

/// For each statement of a region, those from which a path leads to it.
using Ancestors = std::vector<std::bitset<kMaxStatements>>;
void addPath(Ancestors& ancestors, std::uint32_t from, std::uint32_t to);

/// The extremes of a statement's runs at one level of recursion, in instructions.
struct StatementExtremes {
  std::uint64_t longest = 0;
  std::uint64_t longestOwn = 0; ///< Without the runs of its region that it led to.
  std::uint64_t mostCalls = 0;  ///< How many of those there were.

  void add(const StatementExtremes& other);
};

struct StatementCounts {
  std::uint64_t instructions = 0;         ///< In the outermost runs of the region.
  std::vector<StatementExtremes> byLevel; ///< Empty if it never ran.
  bool frees = false;
  std::set<std::string> barriers; ///< The reasons why it must stay in its place.

  /// Whether some run of it led to another run of its region.
  [[nodiscard]] bool recurses() const {
    return std::ranges::any_of(byLevel, &StatementExtremes::mostCalls);
  }
};

struct LevelCounts {
  std::uint64_t activations = 0;
  std::uint64_t instructions = 0;
};

struct RegionCounts {
  std::vector<LevelCounts> byLevel;
  /// The sum, over its outermost runs, of the longest statement in each.
  std::uint64_t longestStatements = 0;
  std::vector<StatementCounts> statements;
  /// Some of its runs were not followed, so nothing may be concluded from the others.
  bool abandoned = false;

  void add(const RegionCounts& other);
};

struct RegionProfile {
  Location where;
  std::string function;
  bool isLoopBody = false;
  std::uint32_t ordinal = 0; ///< Of that loop.
  std::vector<StatementFacts> statements;
  RegionCounts counts;
  std::set<StatementEdge> edges;
};

/// Whether the rules can take it, as they cannot every stored one.
bool isWellFormed(const RegionProfile& region);

/// These join the entries that describe the same thing, and sort them.
void normalise(std::vector<RegionProfile>& regions);
void normalise(std::vector<Nesting>& nest);

} // namespace dp
