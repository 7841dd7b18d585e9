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
  Stamp stamp; ///< With the cell's span.
  const Iteration* iteration;
  ObjectId object;
  /// For a register, one more than the index of its frame's first; 0 for memory.
  std::uint32_t registerEnd = 0;
};

class CellRules {
public:
  explicit CellRules(Program& program)
      : evidence(program), purity(program), dependences_(program) {}

  void beginBatch(Batch& batch);
  void handOver(DataObservations& seen);

  /// The RAW of a read, without what the read leaves in the cell.
  [[gnu::always_inline]] void inspect(const Cell& cell, const Access& access) {
    depend<DependenceKind::Raw>(cell.write, cell, access);
  }

  [[gnu::always_inline]] void checkBound(const Cell& cell, const Access& access) {
    if (cell.write >= access.iteration->loopStart)
      noteWrittenBound(access.stamp, *access.iteration);
  }

  /// Keeps the read if it is the first in the loop.
  [[gnu::always_inline]] void remember(Cell& cell, Stamp read, const Invocation& loop) {
    if (cell.read >= loop.start) return;
    const Stamp last = std::exchange(cell.read, read & ~kSpanMask);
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
    cell.write = access.stamp;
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
    std::uint32_t siteMask; ///< 0 if the source's site does not matter.
    std::uint32_t site;
    /// The latest source from the iteration before, with its loop's key; and where that is noted.
    std::uint64_t neighbour;
    HitRow row;
    ObjectId object; ///< All of this is about its bytes only.
    bool overwritesInput;
  };

  /// Calls that are not inlined take the access in pieces, so that it can stay in registers.
  static std::uint64_t storageOf(const Access& access) {
    return pairOf(access.registerEnd, access.object);
  }

  /// Storage with a name has entries of its own, so that the rest needs no look at `object`.
  Known& knownTo(Stamp sink, DependenceKind kind, ObjectId object) {
    const std::size_t table = static_cast<std::size_t>(kind) * 2 + (object != 0 ? 1 : 0);
    return (&known_[siteOf(sink)])[table * kMaxSites];
  }

  template <DependenceKind Kind>
  [[gnu::always_inline]] void depend(Stamp source, const Cell& cell, const Access& access) {
    const Iteration& current = *access.iteration;
    if (source >= current.start) return;
    const Known& known = knownTo(access.stamp, Kind, access.object);
    // A register's sites touch no other object.
    const bool sameObject =
        access.object == 0 || access.registerEnd != 0 || known.object == access.object;
    if (source < current.loopStart) {
      if (source - known.from >= known.length || access.stamp >= known.until ||
          (static_cast<std::uint32_t>(source) & known.siteMask) != known.site || !sameObject)
        learnOuter<Kind>(source, cell, access.stamp, current, storageOf(access));
    } else if ((Kind == DependenceKind::War || source >= current.previousStart) &&
               known.neighbour == neighbourOf<Kind>(source, current) && sameObject &&
               (!mayTellMore<Kind>(cell, access.object, current) || known.overwritesInput)) {
      known.row.hit(current);
    } else {
      learnInner<Kind>(source, cell, access.stamp, current, access.object);
    }
  }

  template <DependenceKind Kind>
  static std::uint64_t neighbourOf(Stamp source, const Iteration& current) {
    return (Kind == DependenceKind::War ? 0 : source & kSiteMask) | current.loopKey;
  }

  /// A WAR on a variable tells more if the value that it overwrites is from before the loop.
  template <DependenceKind Kind>
  static bool mayTellMore(const Cell& cell, ObjectId object, const Iteration& carrier) {
    return Kind == DependenceKind::War && object != 0 && cell.write < carrier.loopStart;
  }

  template <DependenceKind Kind>
  void learnInner(Stamp source, const Cell& cell, Stamp sink, const Iteration& current,
                  ObjectId object);
  template <DependenceKind Kind>
  void learnOuter(Stamp source, const Cell& cell, Stamp sink, const Iteration& current,
                  std::uint64_t storage);
  Known& toRelearn(Stamp sink, DependenceKind kind, ObjectId object);
  void dependOnEarlierReads(Cell& cell, Stamp sink, const Iteration& current,
                            std::uint64_t storage);
  void noteWrittenBound(Stamp read, const Iteration& current);

  DependenceLog dependences_;
  SparseTable<Known, std::size_t{6} * kMaxSites> known_;
  PairSet writtenBounds_;
};

} // namespace dp
