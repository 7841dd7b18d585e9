// What a read or a write learns from a cell, and leaves in it. Memory and registers share this.
//
// A dependence joins an access to a stamp in its cell. Among the running loops, the deepest that
// began before that stamp encloses both ends, and carries the dependence if its current iteration
// began after the stamp. All that is inline here runs for nearly every access.
#pragma once

#include "parallel-analysis/clause_evidence.h"
#include "parallel-analysis/dependence_log.h"
#include "parallel-analysis/earlier_reads.h"
#include "parallel-analysis/update_purity.h"

namespace dp {

struct Access {
  Stamp stamp;
  const Iteration* iteration;
  ObjectId object;
  /// For a register, one more than its index among all frames'; 0 for memory.
  std::uint32_t registerEnd = 0;
};

class CellRules {
public:
  explicit CellRules(Program& program)
      : evidence(program), purity(program), dependences_(program) {}

  void beginBatch(Batch& batch);
  void handOver(DataObservations& seen);

  /// A read, but for what it leaves in the cell. That is all of a read whose write follows at once.
  [[gnu::always_inline]] void inspect(const Cell& cell, const Access& access) {
    depend<DependenceKind::Raw>(cell.write, cell, access);
    if (access.object != 0) evidence.noteRead(access.object, cell.write, *access.iteration);
  }

  [[gnu::always_inline]] void checkBound(const Cell& cell, const Access& access) {
    if (cell.write >= access.iteration->loopStart) noteWrittenBound(access.stamp, *access.iteration);
  }

  /// Keeps the read if it is the first in the loop.
  [[gnu::always_inline]] void remember(Cell& cell, Stamp read, const Invocation& loop) {
    if (cell.read >= loop.start) return;
    const Stamp last = std::exchange(cell.read, read);
    if (last != 0) keepEarlier(cell, last, loop);
  }

  [[gnu::always_inline]] void write(Cell& cell, const Access& access) {
    depend<DependenceKind::Waw>(cell.write, cell, access);
    if (cell.read != 0) {
      depend<DependenceKind::War>(cell.read, cell, access);
      if (cell.earlier != 0)
        dependOnEarlierReads(cell, access.stamp, *access.iteration, storageOf(access));
      cell.read = 0;
    }
    cell.write = (access.stamp & ~kSpanMask) | (cell.write & kSpanMask);
  }

  [[gnu::always_inline]] void checkPurity(const Cell& cell, const Access& access) {
    purity.compare(cell.write, access.stamp, *access.iteration);
    if (cell.read != 0) purity.compare(cell.read, access.stamp, *access.iteration);
  }

  /// `last` was the cell's latest read until one came in `loop`, which began after it.
  void keepEarlier(Cell& cell, Stamp last, const Invocation& loop);

  ClauseEvidence evidence;
  UpdatePurity purity;
  EarlierReads earlierReads;

private:
  /// What a site has learnt, that settles most of its accesses in a few instructions.
  struct alignas(64) Known {
    /// Sources from outside the innermost loop that can tell it nothing new until `until`. Either
    /// no loop carries them, or one does whose current iteration has been noted for just such.
    Stamp from;
    Stamp length;
    Stamp until;
    std::uint64_t originMask;
    std::uint64_t origin;
    /// The latest source from the iteration before, with its loop's key; and where that is noted.
    std::uint64_t neighbour;
    HitRow row;
    ObjectId object;
    bool overwritesInput;
  };

  static std::uint64_t originOf(Stamp source, ObjectId object) {
    return pairOf(object, source & kSiteMask);
  }
  /// Calls that are not inlined take the access in pieces, so that it can stay in registers.
  static std::uint64_t storageOf(const Access& access) {
    return pairOf(access.registerEnd, access.object);
  }

  Known& knownTo(Stamp sink, DependenceKind kind) {
    return known_[static_cast<std::size_t>(kind) * kMaxSites + siteOf(sink)];
  }

  template <DependenceKind Kind>
  [[gnu::always_inline]] void depend(Stamp source, const Cell& cell, const Access& access) {
    const Iteration& current = *access.iteration;
    if (source >= current.start) return;
    const Known& known = knownTo(access.stamp, Kind);
    if (source >= (Kind == DependenceKind::War ? current.loopStart : current.previousStart)) {
      if (known.neighbour == neighbourOf<Kind>(source, current) &&
          known.object == access.object && (!mayTellMore<Kind>(cell, access, current) || known.overwritesInput) &&
          access.registerEnd <= current.invocation->registerEnd)
        return known.row.hit(current);
    } else if (source - known.from < known.length && access.stamp < known.until &&
               (originOf(source, access.object) & known.originMask) == known.origin) {
      return;
    }
    learn<Kind>(source, cell, access.stamp, current, storageOf(access));
  }

  template <DependenceKind Kind>
  static std::uint64_t neighbourOf(Stamp source, const Iteration& current) {
    return (Kind == DependenceKind::War ? 0 : source & kSiteMask) | current.loopKey;
  }

  /// A WAR on a variable tells more if the value that it overwrites is from before the loop.
  template <DependenceKind Kind>
  static bool mayTellMore(const Cell& cell, const Access& access, const Iteration& carrier) {
    return Kind == DependenceKind::War && access.object != 0 && cell.write < carrier.loopStart;
  }

  template <DependenceKind Kind>
  void learn(Stamp source, const Cell& cell, Stamp sink, const Iteration& current,
             std::uint64_t storage);
  void dependOnEarlierReads(Cell& cell, Stamp sink, const Iteration& current, std::uint64_t storage);
  void noteWrittenBound(Stamp read, const Iteration& current);

  DependenceLog dependences_;
  SparseTable<Known, std::size_t{3} * kMaxSites> known_;
  std::unordered_set<std::uint64_t> writtenBounds_;
};

} // namespace dp
