// What an access does to a cell, and all that it learns there except from the last write.
#pragma once

#include "parallel-analysis/clause_evidence.h"
#include "parallel-analysis/dependence_finder.h"
#include "parallel-analysis/earlier_reads.h"
#include "parallel-analysis/update_purity.h"

namespace dp {

class CellRules {
public:
  explicit CellRules(Program& program)
      : evidence(program, false), purity(program), finder(program) {}

  void beginBatch(Batch& batch);
  void handOver(DataObservations& seen);

  /// A read is yet to be remembered. A `Named` access has an object.
  template <RecordKind Kind, bool Named>
  [[gnu::always_inline]] void apply(Cell& cell, const MemoryAccess& access) {
    const Stamp write = cell.write;
    const Stamp read = cell.read;
    purity.compare(write, read, access.stamp, access.iteration);
    if (Named && Kind != RecordKind::Write)
      evidence.noteRead(access.object, write, access.iteration);
    if (Kind == RecordKind::Read) return;
    if (read != 0) {
      finder.dependOnRead(read, write, access);
      if (cell.earlier != 0) [[unlikely]]
        dependOnEarlierReads(cell, access.stamp, access.iteration, access.object);
      cell.read = 0;
    }
    cell.write = access.stamp;
  }

  [[gnu::always_inline]] void checkBound(const Cell& cell, Stamp read, const Iteration& current) {
    const Invocation* loop = current.invocation;
    while (loop->isStatement()) loop = loop->parent;
    if (cell.write >= loop->start) writtenBounds_.add(loop->loop, siteOf(read));
  }

  /// Keeps the read if it is the first in the loop, which began at `start`.
  [[gnu::always_inline]] void remember(Cell& cell, Stamp read, Stamp start,
                                       const Invocation* const& loop) {
    if (const Stamp last = cell.keepRead(read, start); last != 0) [[unlikely]]
      keepEarlier(cell, last, *loop);
  }
  [[gnu::always_inline]] void remember(Cell& cell, Stamp read, const Iteration& current) {
    remember(cell, read, current.loopStart, current.invocation);
  }

  /// `last` was the cell's latest read until one came in `loop`, which began after it.
  void keepEarlier(Cell& cell, Stamp last, const Invocation& loop);
  /// `later` is the outermost of the running invocations that began after `last`.
  [[gnu::always_inline]] void keepBefore(Cell& cell, Stamp last, const Invocation& later) {
    if (earlierReads.keepIfCarried(cell.earlier, last, later)) return;
    // The new read is in the same iteration, and so a witness for all that `last` would be.
    if (later.followsStatementAt(last)) [[unlikely]]
      keepForStatement(cell, last, later);
  }

  ClauseEvidence evidence;
  UpdatePurity purity;
  EarlierReads earlierReads;
  DependenceFinder finder;

private:
  /// The statement of a read that was lately kept for a later one, which began at `later`.
  struct KeptStatement {
    Stamp later = 0;
    TimeSpan span;
    bool isAwaited = false;
  };

  void dependOnEarlierReads(Cell& cell, Stamp sink, const Iteration& current, ObjectId object);
  void keepForStatement(Cell& cell, Stamp last, const Invocation& later);

  const Invocation* lastFound_ = nullptr;
  KeptStatement kept_;
  PairSet writtenBounds_;
};

} // namespace dp
