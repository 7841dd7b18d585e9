#include "parallel-analysis/statement_links.h"

namespace dp {

TimeSpan StatementLinks::note(DependenceKind kind, Stamp source, Stamp sink,
                              const Invocation& later, ObjectId object) {
  const StatementRun& run = *later.statement;
  const auto [back, span] = later.statementAt(source);
  const StatementLink link{run.region, run.index - back, run.index, siteOf(sink), object, kind};
  const std::size_t hash = ((link.sink * 3 + static_cast<unsigned>(kind)) * 7 + link.to) * 5 + back;
  if (std::exchange(recent_[(hash + object) % recent_.size()], link) != link &&
      links_.insert(link).second && kind == DependenceKind::Raw)
    addPath(growTo(ancestors_, run.region), link.from, link.to);
  return span;
}

} // namespace dp
