#include "parallel-analysis/nest_flows.h"

#include "parallel-analysis/point_sets.h"

#include <algorithm>

namespace dp {
namespace {

/// The next write after a read is the last one before it, with time reversed.
enum class Time : std::uint8_t { Forwards, Backwards };

std::size_t sharedLoops(const NestAccess& a, const NestAccess& b) {
  return std::ranges::mismatch(a.loops, b.loops).in1 - a.loops.begin();
}

/// As isl wants it: twice the loops in common, plus one if the first comes first in the text.
template <Time Direction> int orderOf(void* first, void* second) {
  const auto* a = static_cast<const NestAccess*>(first);
  const auto* b = static_cast<const NestAccess*>(second);
  const bool before = Direction == Time::Forwards ? a < b : b < a;
  return static_cast<int>(2 * sharedLoops(*a, *b)) + (before ? 1 : 0);
}

isl::map withNegatedDomain(const isl::map& map) {
  return isl::manage(isl_map_neg(map.reverse().release())).reverse();
}

/// For each write, the pairs of its iterations and those of `access` that it comes last before.
template <Time Direction>
std::vector<std::pair<const NestAccess*, isl::map>> lastWrites(const NestArray& array,
                                                               const NestAccess& access) {
  const auto cellsOf = [](const NestAccess& each) {
    return (Direction == Time::Forwards ? each.cells : withNegatedDomain(each.cells)).copy();
  };
  std::vector<std::pair<const NestAccess*, isl_map*>> maps;
  for (const NestAccess& write : array.accesses)
    if (write.writes()) maps.emplace_back(&write, cellsOf(write));
  if (maps.empty()) return {};

  isl_access_info* question =
      isl_access_info_alloc(cellsOf(access), const_cast<NestAccess*>(&access), orderOf<Direction>,
                            static_cast<int>(maps.size()));
  for (const auto& [write, cells] : std::exchange(maps, {}))
    question = isl_access_info_add_source(question, cells, 1, const_cast<NestAccess*>(write));
  isl_flow* flow = isl_access_info_compute_flow(question);
  const auto collect = [](isl_map* pairs, int /*must*/, void* write, void* all) {
    static_cast<decltype(&maps)>(all)->emplace_back(static_cast<const NestAccess*>(write), pairs);
    return isl_stat_ok;
  };
  const isl_stat status = isl_flow_foreach(flow, collect, &maps);
  isl_flow_free(flow);

  std::vector<std::pair<const NestAccess*, isl::map>> found;
  for (const auto& [write, pairs] : maps) found.emplace_back(write, isl::manage(pairs));
  if (status != isl_stat_ok) isl::exception::throw_last_error(access.cells.ctx());
  return found;
}

void addByLoop(NestDependence whole, std::vector<NestDependence>& all) {
  const auto add = [&](std::size_t enclosing, bool carried, const isl::map& pairs) {
    if (!pairs.is_empty())
      all.push_back({whole.kind, whole.source, whole.sink, enclosing, carried, simplified(pairs)});
  };
  const int shared = static_cast<int>(sharedLoops(*whole.source, *whole.sink));
  for (int i = 0; i < shared; ++i) {
    add(i + 1, true,
        isl::manage(isl_map_order_lt(whole.pairs.copy(), isl_dim_in, i, isl_dim_out, i)));
    whole.pairs = isl::manage(isl_map_equate(whole.pairs.release(), isl_dim_in, i, isl_dim_out, i));
  }
  add(shared, false, whole.pairs);
}

} // namespace

std::vector<NestDependence> dependencesIn(const NestArray& array) {
  using enum DependenceKind;
  std::vector<NestDependence> all;
  for (const NestAccess& access : array.accesses) {
    for (const auto& [write, pairs] : lastWrites<Time::Forwards>(array, access))
      addByLoop({access.writes() ? Waw : Raw, write, &access, 0, false, pairs}, all);
    if (access.writes()) continue;
    for (const auto& [write, pairs] : lastWrites<Time::Backwards>(array, access))
      addByLoop(
          {War, &access, write, 0, false, withNegatedDomain(withNegatedDomain(pairs).reverse())},
          all);
  }
  return all;
}

} // namespace dp
