#include "speculation/iteration_map.h"

#include <algorithm>
#include <numeric>

namespace dp {
namespace {

/// The first term from `term` on that lies outside the executions from `begin` to `end`.
std::uint64_t termLeaving(const Progression& row, std::uint64_t term, std::uint64_t begin,
                          std::uint64_t end) {
  const std::uint64_t room = row.step > 0 ? end - 1 - row.at(term) : row.at(term) - begin;
  return std::min(row.count, term + room / std::abs(row.step) + 1);
}

} // namespace

void IterationMap::add(std::uint64_t first, std::uint64_t count, std::uint64_t each) {
  if (stretches_.empty() || stretches_.back().each != each ||
      stretches_.back().iterationOf(executions_) != first)
    stretches_.push_back({executions_, executions_, first, each});
  stretches_.back().endExecution = executions_ += count * each;
}

const IterationMap::Stretch& IterationMap::stretchOf(std::uint64_t execution) const {
  return *std::ranges::upper_bound(stretches_, execution, {}, &Stretch::endExecution);
}

/// While `a` stays in one iteration, `b` moves one way, so only its two ends need a look.
void IterationMap::compareWithin(const Stretch& a, const Stretch& b, const Conflicts& conflicts,
                                 std::uint64_t term, std::uint64_t end, Orders& orders) {
  while (term < end) {
    const std::uint64_t iteration = a.iterationOf(conflicts.a.at(term));
    const std::uint64_t pastIteration =
        a.firstExecution + (iteration + 1 - a.firstIteration) * a.each;
    const std::uint64_t next = std::min(end, termLeaving(conflicts.a, term, 0, pastIteration));
    for (const std::uint64_t probe : {term, next - 1}) {
      orders.aFirst |= iteration < b.iterationOf(conflicts.b.at(probe));
      orders.bFirst |= iteration > b.iterationOf(conflicts.b.at(probe));
    }
    term = next;
  }
}

void IterationMap::compare(const IterationMap& a, const IterationMap& b, const Conflicts& conflicts,
                           Orders& orders) {
  for (std::uint64_t term = 0; term < conflicts.a.count && !(orders.aFirst && orders.bFirst);) {
    const Stretch& x = a.stretchOf(conflicts.a.at(term));
    const Stretch& y = b.stretchOf(conflicts.b.at(term));
    const std::uint64_t end =
        std::min(termLeaving(conflicts.a, term, x.firstExecution, x.endExecution),
                 termLeaving(conflicts.b, term, y.firstExecution, y.endExecution));
    // Every `period` terms the gap between the two iterations changes by the same amount, so its
    // extremes lie in the first period and the last.
    const auto period = static_cast<std::uint64_t>(std::min<unsigned __int128>(
        static_cast<unsigned __int128>(x.each / std::gcd(x.each, y.each)) * y.each, end - term));
    compareWithin(x, y, conflicts, term, term + period, orders);
    compareWithin(x, y, conflicts, std::max(term + period, end - period), end, orders);
    term = end;
  }
}

} // namespace dp
