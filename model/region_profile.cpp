#include "model/region_profile.h"

#include "model/fold.h"

#include <functional>

namespace dp {
namespace {

template <typename Item, typename Join>
void joinEach(std::vector<Item>& into, const std::vector<Item>& from, Join join) {
  into.resize(std::max(into.size(), from.size()));
  for (std::size_t i = 0; i < from.size(); ++i) std::invoke(join, into[i], from[i]);
}

void joinStatements(StatementCounts& into, const StatementCounts& from) {
  into.instructions += from.instructions;
  joinEach(into.byLevel, from.byLevel, &StatementExtremes::add);
  into.frees |= from.frees;
  into.barriers.insert(from.barriers.begin(), from.barriers.end());
}

/// Copies of a region that were cut differently, as under other macros, share no graph.
void joinRegions(RegionProfile& into, RegionProfile& from) {
  into.counts.add(from.counts);
  into.edges.merge(from.edges);
  into.counts.abandoned |= into.statements != from.statements;
}

} // namespace

void addPath(Ancestors& ancestors, std::uint32_t from, std::uint32_t to) {
  ancestors.resize(std::max<std::size_t>(ancestors.size(), to + 1));
  if (ancestors[to][from]) return;
  for (std::size_t at = to; at < ancestors.size(); ++at)
    if (at == to || ancestors[at][to]) (ancestors[at] |= ancestors[from]).set(from);
}

void StatementExtremes::add(const StatementExtremes& other) {
  longest = std::max(longest, other.longest);
  longestOwn = std::max(longestOwn, other.longestOwn);
  mostCalls = std::max(mostCalls, other.mostCalls);
}

void RegionCounts::add(const RegionCounts& other) {
  joinEach(byLevel, other.byLevel, [](LevelCounts& into, const LevelCounts& from) {
    into.activations += from.activations;
    into.instructions += from.instructions;
  });
  longestStatements += other.longestStatements;
  joinEach(statements, other.statements, joinStatements);
  abandoned |= other.abandoned;
}

bool isWellFormed(const RegionProfile& region) {
  constexpr std::uint32_t kMaxLines = 1U << 20U;
  const std::size_t size = region.statements.size();
  const RegionCounts& counts = region.counts;
  const auto hasLines = [](const StatementFacts& statement) {
    return statement.firstLine <= statement.lastLine && statement.lastLine < UINT32_MAX &&
           statement.lastLine - statement.firstLine < kMaxLines;
  };
  const auto fits = [&](const StatementEdge& edge) {
    return edge.from < size && edge.to < size && (edge.carried || edge.from < edge.to);
  };
  return counts.abandoned || (size > 0 && size <= kMaxStatements &&
                              counts.statements.size() == size && !counts.byLevel.empty() &&
                              std::ranges::all_of(counts.byLevel, &LevelCounts::activations) &&
                              std::ranges::all_of(region.statements, hasLines) &&
                              std::ranges::all_of(region.edges, fits));
}

void normalise(std::vector<RegionProfile>& regions) {
  fold(
      regions,
      [](const RegionProfile& region) {
        return std::tie(region.where, region.function, region.isLoopBody, region.ordinal);
      },
      joinRegions);
  for (RegionProfile& region : regions) {
    if (!region.counts.abandoned) continue;
    region.statements.clear();
    region.edges.clear();
    region.counts = {.abandoned = true};
  }
}

void normalise(std::vector<Nesting>& nest) {
  fold(
      nest, [](const Nesting& link) { return std::tie(link.outer, link.inner); },
      [](Nesting& into, const Nesting& from) { into.instructions += from.instructions; });
}

} // namespace dp
