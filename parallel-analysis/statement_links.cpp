#include "parallel-analysis/statement_links.h"

#include <bit>

namespace dp {

void StatementLinks::addWait(const StatementLink& link) {
  addPath(growTo(ancestors_, link.region), link.from, link.to);
}

[[gnu::noinline]] void StatementLinks::add(const StatementLink& link) {
  if (!links_.insert(link).second || link.kind != DependenceKind::Raw) return;
  addWait(link);
  newWaits_.push_back(link);
}

TimeSpan StatementLinks::note(DependenceKind kind, Stamp source, Stamp sink,
                              const Invocation& later, ObjectId object) {
  const StatementRun& run = later.statement;
  const std::uint32_t back = later.statementsSince(source);
  const std::uint32_t word = (back - 1) / 64;
  const std::uint32_t bit = (back - 1) % 64;
  const std::uint64_t key =
      pairOf(run.index * kMaxStatements + word, (sink & kSiteMask) | static_cast<unsigned>(kind));
  const std::uint64_t place = pairOf(run.region, object);
  Sources& sources = recent_[spread<kRecentBits>(key + std::rotl(place, kTimeShift))];
  if (sources.sink != key || sources.regionAndObject != place) [[unlikely]]
    sources = {key, place, 0};
  if ((sources.known >> bit & 1U) == 0) [[unlikely]] {
    sources.known |= std::uint64_t{1} << bit;
    add({run.region, run.index - back, run.index, siteOf(sink), object, kind});
  }
  // A merge reads from two statements by turns.
  return {later.statementStart(back + std::countr_one(sources.known >> bit) - 1),
          later.statementStart(back - std::countl_one(sources.known << (63 - bit)))};
}

} // namespace dp
