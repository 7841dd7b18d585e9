#include "parallel-analysis/statement_links.h"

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
  const auto [back, span] = later.statementAt(source);
  if (recent_.add(pairOf(run.region, object), ((sink & kSiteMask) | static_cast<unsigned>(kind)) *
                                                      kMaxStatements * kMaxStatements +
                                                  run.index * kMaxStatements + back))
    add({run.region, run.index - back, run.index, siteOf(sink), object, kind});
  return span;
}

} // namespace dp
