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

  /// Whether `note` would learn nothing. Without `HasObject`, the access's object is 0.
  template <RecordKind Kind, bool HasObject>
  [[nodiscard, gnu::always_inline]] bool knows(const Cell& cell, const MemoryAccess& access) const {
    return purity.knows(cell.write, cell.read, access.stamp, access.iteration) &&
           (!HasObject || Kind == RecordKind::Write ||
            evidence.knowsRead(access.object, cell.write, access.iteration));
  }
  /// What updates and clauses need to know of an access.
  [[gnu::always_inline]] void note(RecordKind kind, const Cell& cell, const MemoryAccess& access) {
    purity.compare(cell.write, cell.read, access.stamp, access.iteration);
    if (access.object != 0 && kind != RecordKind::Write)
      evidence.noteRead(access.object, cell.write, access.iteration);
  }

  /// Each call that it makes is its last step, so that nothing needs saving.
  [[gnu::always_inline]] void overwrite(Cell& cell, const MemoryAccess& access) {
    const Stamp read = cell.read;
    if (read != 0 && cell.earlier != 0) [[unlikely]]
      return overwriteManyReads(cell, access.stamp, access.iteration, access.object);
    const Stamp write = std::exchange(cell.write, access.stamp);
    if (read == 0) return;
    cell.read = 0;
    finder.dependOnRead(read, write, access);
  }

  [[gnu::always_inline]] void checkBound(const Cell& cell, Stamp read, const Iteration& current) {
    const Invocation* loop = current.invocation;
    while (loop->isStatement()) loop = loop->parent;
    if (cell.write >= loop->start) writtenBounds_.add(loop->loop, siteOf(read));
  }

  /// Keeps the read if it is the first in the loop.
  [[gnu::always_inline]] void remember(Cell& cell, Stamp read, const Iteration& current) {
    const Stamp last = cell.keepRead(read, current.loopStart);
    if (last == 0 || last >= current.quietFrom || isWitnessed(cell, last, read)) [[likely]]
      return;
    // Only a node shows a write that a read may be waiting.
    if (EarlierReads::isInline(cell.earlier)) return keepEarlier(cell, last, *current.invocation);
    displace(cell, last, *current.invocation);
  }
  /// Whether `last`, which `read` has displaced, is known to show no loop more than the cell's one
  /// earlier read does.
  [[nodiscard, gnu::always_inline]] bool isWitnessed(const Cell& cell, Stamp last,
                                                     Stamp read) const {
    return EarlierReads::isOneWitness(cell.earlier) && cell.earlier >= carried_.from &&
           last < carried_.until && read < carriedThrough_;
  }
  /// `last` was the cell's latest read until one came in `loop`, which began after it. It waits
  /// while the cell's earlier reads are fetched.
  [[gnu::always_inline]] void displace(Cell& cell, Stamp last, const Invocation& loop) {
    if (!EarlierReads::isInline(cell.earlier)) EarlierReads::prefetch(cell.earlier);
    *endOfWaiting_++ = {&cell, last, &loop};
  }
  /// Must come after at most `kMostWaiting` reads, and before a cell is moved or cleared.
  [[gnu::always_inline]] void settle() {
    if (endOfWaiting_ != waiting_.data()) keepWaiting();
  }
  static constexpr std::size_t kMostWaiting = 256;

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

  struct Displaced {
    Cell* cell;
    Stamp read;
    const Invocation* loop;
  };

  /// `found` is where the last search for an ancestor ended.
  void keep(Cell& cell, Stamp last, const Invocation& loop, const Invocation*& found);
  void keepEarlier(Cell& cell, Stamp last, const Invocation& loop);
  void keepWaiting();
  void overwriteManyReads(Cell& cell, Stamp sink, const Iteration& current, ObjectId object);
  void keepForStatement(Cell& cell, Stamp last, const Invocation& later);

  const Invocation* lastFound_ = nullptr;
  /// The earlier iterations of the loop that last carried a read, and until when they are so.
  TimeSpan carried_;
  Stamp carriedThrough_ = 0;
  KeptStatement kept_;
  PairSet writtenBounds_;
  std::array<Displaced, kMostWaiting> waiting_{};
  Displaced* endOfWaiting_ = waiting_.data();
};

} // namespace dp
