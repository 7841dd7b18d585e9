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
  [[gnu::always_inline]] void inspect(const Cell& cell, const Access& access, bool readsBound) {
    depend<DependenceKind::Raw>(cell.write, access);
    if (access.object != 0) evidence.noteRead(access.object, cell.write, *access.iteration);
    if (readsBound && cell.write >= access.iteration->loopStart) [[unlikely]]
      noteWrittenBound(access.stamp, *access.iteration);
  }

  /// Keeps the read if it is the first in `loop`, the innermost one that a write could still end in.
  [[gnu::always_inline]] void remember(Cell& cell, Stamp read, const Invocation& loop) {
    if (cell.read >= loop.start) return;
    const Stamp last = std::exchange(cell.read, read);
    if (last != 0) keepEarlier(cell, last, loop);
  }

  [[gnu::always_inline]] void write(Cell& cell, const Access& access) {
    depend<DependenceKind::Waw>(cell.write, access);
    if (cell.read != 0) {
      depend<DependenceKind::War>(cell.read, access, cell.write);
      if (cell.earlier != 0) dependOnEarlierReads(cell, access);
      cell.read = 0;
    }
    cell.write = (access.stamp & ~kSpanMask) | (cell.write & kSpanMask);
  }

  [[gnu::always_inline]] void checkPurity(const Cell& cell, const Access& access) {
    if (((cell.write | cell.read | access.stamp) & kUpdateBit) == 0) return;
    purity.compare(cell.write, access.stamp, *access.iteration);
    purity.compare(cell.read, access.stamp, *access.iteration);
  }

  ClauseEvidence evidence;
  UpdatePurity purity;
  EarlierReads earlierReads;

private:
  /// Sources from outside the innermost loop that can tell a site nothing new, for a while. Either
  /// no loop carries them, or one does whose current iteration has been noted for just such a source.
  struct Known {
    Stamp from;
    Stamp length;
    Stamp until;
    std::uint32_t site;     ///< In a stamp's low bits.
    std::uint32_t siteMask; ///< 0 if any site will do.
  };

  Known& knownTo(Stamp sink, DependenceKind kind) {
    return known_[static_cast<std::size_t>(kind) * kMaxSites + siteOf(sink)];
  }

  template <DependenceKind Kind>
  [[gnu::always_inline]] void depend(Stamp source, const Access& access, Stamp write = 0) {
    const Iteration& current = *access.iteration;
    if (source >= current.start) return;
    if (source >= current.loopStart) return note<Kind>(source, access, current, write);
    const Known& known = knownTo(access.stamp, Kind);
    if (source - known.from >= known.length || access.stamp >= known.until ||
        (static_cast<std::uint32_t>(source) & known.siteMask) != known.site)
      dependOnOuter<Kind>(source, access, write);
  }

  template <DependenceKind Kind>
  [[gnu::always_inline]] void note(Stamp source, const Access& access, const Iteration& carrier,
                                   Stamp write) {
    // A callee's registers are new in each call, though their cells are not.
    if (access.registerEnd > carrier.invocation->registerEnd) return;
    Link& link = dependences_.note(Kind, source, access.stamp, carrier, access.object);
    if (Kind == DependenceKind::War && write < carrier.loopStart) link.overwritesInput = true;
  }

  template <DependenceKind Kind> void dependOnOuter(Stamp source, Access access, Stamp write);
  void dependOnEarlierReads(Cell& cell, Access access);
  void keepEarlier(Cell& cell, Stamp last, const Invocation& loop);
  void noteWrittenBound(Stamp read, const Iteration& current);

  DependenceLog dependences_;
  SparseTable<Known, std::size_t{3} * kMaxSites> known_;
  std::unordered_set<std::uint64_t> writtenBounds_;
};

} // namespace dp
