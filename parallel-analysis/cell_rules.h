// What a read or a write learns from a cell, and leaves in it. Memory and registers share this.
//
// A dependence joins an access to a stamp in its cell. Among the running loops, the deepest that
// began before that stamp encloses both ends, and carries the dependence if its current iteration
// began after the stamp. All that is inline here runs for nearly every access.
#pragma once

#include "parallel-analysis/clause_evidence.h"
#include "parallel-analysis/dependence_log.h"
#include "parallel-analysis/earlier_reads.h"
#include "parallel-analysis/statement_links.h"
#include "parallel-analysis/update_purity.h"

namespace dp {

/// What the rules ask of an access. A `Named` one may touch the memory of any variable; the sites
/// of others keep to one register, or to bytes that belong to no variable.
template <bool Named> struct MemoryAccess {
  static constexpr bool kNamed = Named;

  Stamp stamp; ///< With the cell's span.
  const Iteration* iteration;
  std::uint64_t object = 0;

  /// The object; for a register, paired with one more than the index of its frame's first.
  [[nodiscard]] std::uint64_t storage() const { return object; }
};

class CellRules {
public:
  explicit CellRules(Program& program)
      : evidence(program), purity(program), dependences_(program) {}

  void beginBatch(Batch& batch);
  void handOver(DataObservations& seen);

  /// The RAW of a read, without what the read leaves in the cell.
  template <typename Access>
  [[gnu::always_inline]] void inspect(const Cell& cell, const Access& access) {
    depend<DependenceKind::Raw>(cell.write, cell, access);
  }

  /// True if a read of bytes without a name is sure to learn nothing from this write.
  [[gnu::always_inline]] bool isOldNews(Stamp write, Stamp read) const {
    return outer<DependenceKind::Raw, false>(read).covers(write, read);
  }

  [[gnu::always_inline]] void checkBound(const Cell& cell, Stamp read, const Iteration& current) {
    const Invocation* loop = current.invocation;
    while (loop->isStatement()) loop = loop->parent;
    if (cell.write >= loop->start) writtenBounds_.add(loop->loop, siteOf(read));
  }

  /// Keeps the read if it is the first in the loop.
  [[gnu::always_inline]] void remember(Cell& cell, Stamp read, const Invocation& loop) {
    if (cell.read >= loop.start) return;
    if (const Stamp last = cell.replaceRead(read); last != 0) keepEarlier(cell, last, loop);
  }

  /// If it `Reads` too, the access is one site's read and then its write.
  template <bool Reads, typename Access>
  [[gnu::always_inline]] void write(Cell& cell, const Access& access) {
    if constexpr (Reads)
      depend<DependenceKind::Raw, DependenceKind::Waw>(cell.write, cell, access);
    else
      depend<DependenceKind::Waw>(cell.write, cell, access);
    if (cell.read != 0) {
      depend<DependenceKind::War>(cell.read, cell, access);
      if (cell.earlier != 0)
        dependOnEarlierReads<Access::kNamed>(cell, access.stamp, *access.iteration,
                                             access.storage());
      cell.read = 0;
    }
    cell.write = access.stamp;
  }

  [[gnu::always_inline]] void checkPurity(const Cell& cell, Stamp access,
                                          const Iteration& current) {
    if (((cell.write | cell.read | access) & kUpdateBit) == 0) return;
    purity.compare(cell.write, access, current);
    if (cell.read != 0) purity.compare(cell.read, access, current);
  }

  /// `last` was the cell's latest read until one came in `loop`, which began after it.
  void keepEarlier(Cell& cell, Stamp last, const Invocation& loop);

  ClauseEvidence evidence;
  UpdatePurity purity;
  EarlierReads earlierReads;

private:
  /// Sources from outside the innermost loop that can tell a site nothing new until `until`. Either
  /// no loop carries them, or one does whose current iteration has been noted for just such.
  struct OuterSources {
    Stamp from;
    Stamp length;
    Stamp until;
    std::uint32_t siteMask; ///< 0 if the source's site does not matter.
    std::uint32_t site;

    [[nodiscard, gnu::always_inline]] bool covers(Stamp source, Stamp sink) const {
      return source - from < length && sink < until &&
             (static_cast<std::uint32_t>(source) & siteMask) == site;
    }
  };

  /// A source site in the innermost loop, whose dependence needs only its bit set in `row`.
  struct alignas(32) InnerSource {
    std::uint64_t key;
    HitRow row;
    std::uint32_t reach; ///< Distances from 1 to this have been seen.
    ObjectId object;
    bool overwritesInput;
  };

  /// Sites are numbered as they first run, so those of one loop mostly get different ways.
  static constexpr std::size_t kWays = 4;
  /// The slack keeps a site's entries out of each other's cache sets.
  static constexpr std::size_t kTableSites = kMaxSites + 11;
  static constexpr std::size_t kTables = 6;

  template <DependenceKind Kind, bool Named> static constexpr std::size_t firstOfTable() {
    return (static_cast<std::size_t>(Kind) * 2 + (Named ? 1 : 0)) * kTableSites;
  }
  template <DependenceKind Kind, bool Named> OuterSources& outer(Stamp sink) const {
    return (&outer_.atScaled<stampOfSite(1)>(sink & kSiteMask))[firstOfTable<Kind, Named>()];
  }
  /// The object that a site's `outer` is about.
  template <DependenceKind Kind> ObjectId& outerObject(Stamp sink) const {
    return outerObjects_[siteOf(sink)][static_cast<std::size_t>(Kind)];
  }
  template <DependenceKind Kind, bool Named> InnerSource& inner(Stamp source, Stamp sink) const {
    // Only every other id is a plain site's.
    constexpr Stamp kStep = stampOfSite(2);
    const Stamp way = Kind == DependenceKind::War ? 0 : source & (kWays - 1) * kStep;
    return (&inner_.atScaled<kStep>((sink & kSiteMask) * 2 * kWays +
                                    way))[firstOfTable<Kind, Named>() * kWays];
  }
  template <DependenceKind Kind>
  static std::uint64_t keyOf(Stamp source, const Iteration& current) {
    return (Kind == DependenceKind::War ? 0 : source & kSiteMask) | current.loopKey;
  }

  template <DependenceKind... Kinds, typename Access>
  [[gnu::always_inline]] void depend(Stamp source, const Cell& cell, const Access& access) {
    if (source >= access.iteration->start) return;
    if (source < access.iteration->loopStart)
      (dependOnOuter<Kinds>(source, cell, access), ...);
    else
      (dependOnInner<Kinds>(source, cell, access), ...);
  }

  template <DependenceKind Kind, typename Access, bool Named = Access::kNamed>
  [[gnu::always_inline]] void dependOnOuter(Stamp source, const Cell& cell, const Access& access) {
    const OuterSources& known = outer<Kind, Named>(access.stamp);
    if (!known.covers(source, access.stamp) ||
        (Named && outerObject<Kind>(access.stamp) != access.storage()))
      learnOuter<Kind, Named>(source, cell, access.stamp, *access.iteration, access.storage());
  }

  template <DependenceKind Kind, typename Access, bool Named = Access::kNamed>
  [[gnu::always_inline]] void dependOnInner(Stamp source, const Cell& cell, const Access& access) {
    const Iteration& current = *access.iteration;
    const InnerSource& known = inner<Kind, Named>(source, access.stamp);
    if (known.key == keyOf<Kind>(source, current) && (!Named || known.object == access.storage()) &&
        (Kind == DependenceKind::War || source >= current.previousStart ||
         source >= current.startBefore(known.reach)) &&
        (!mayTellMore<Kind, Named>(cell, current) || known.overwritesInput)) [[likely]]
      known.row.hit(current);
    else
      learnInner<Kind, Named>(source, cell, access.stamp, current, access.storage());
  }

  /// A WAR on a variable tells more if the value that it overwrites is from before the loop.
  template <DependenceKind Kind, bool Named>
  static bool mayTellMore(const Cell& cell, const Iteration& carrier) {
    return Kind == DependenceKind::War && Named && cell.write < carrier.loopStart;
  }

  // These take the access in pieces, so that their callers can keep it in registers.
  template <DependenceKind Kind, bool Named>
  void learnInner(Stamp source, const Cell& cell, Stamp sink, const Iteration& current,
                  ObjectId object);
  template <DependenceKind Kind, bool Named>
  void learnOuter(Stamp source, const Cell& cell, Stamp sink, const Iteration& current,
                  std::uint64_t storage);
  template <bool Named>
  void dependOnEarlierReads(Cell& cell, Stamp sink, const Iteration& current,
                            std::uint64_t storage);
  void keepForStatement(Cell& cell, Stamp last, const Invocation& later);
  void dependOnStatement(Stamp read, Stamp sink, const Iteration& current, std::uint64_t storage);

  DependenceLog dependences_;
  StatementLinks statementLinks_;
  SparseTable<OuterSources, kTables * kTableSites> outer_;
  SparseTable<std::array<ObjectId, 4>, kMaxSites> outerObjects_;
  SparseTable<InnerSource, kTables * kTableSites * kWays> inner_;
  PairSet writtenBounds_;
};

template <DependenceKind Kind, bool Named>
[[gnu::noinline]] void CellRules::learnInner(Stamp source, const Cell& cell, Stamp sink,
                                             const Iteration& current, ObjectId object) {
  const DependenceLog::Entry& entry = dependences_.entryFor(Kind, source, sink, current, object);
  Link& link = *entry.link;
  if (mayTellMore<Kind, Named>(cell, current)) link.overwritesInput = true;
  DependenceLog::note<Kind>(entry, source, current);
  if (isWatched(current)) [[unlikely]]
    dependences_.sight(entry, source, sink, current, {});
  else if (Kind == DependenceKind::War || link.minDistance == 1)
    inner<Kind, Named>(source, sink) = {keyOf<Kind>(source, current), entry.row, link.maxDistance,
                                        object, link.overwritesInput};
}

template <DependenceKind Kind, bool Named>
[[gnu::noinline]] void CellRules::learnOuter(Stamp source, const Cell& cell, Stamp sink,
                                             const Iteration& current, std::uint64_t storage) {
  const ObjectId object = lowOf(storage);
  const Invocation& later = current.invocation->firstAfter(source);
  const Iteration& common = *later.around;
  TimeSpan alike{common.start, later.start};
  std::uint32_t siteMask = 0;
  if (source < common.start) {
    // A callee's registers are new in each call, though their cells are not.
    if (!Named && highOf(storage) > common.invocation->registerEnd) return;
    const DependenceLog::Entry& entry = dependences_.entryFor(Kind, source, sink, common, object);
    if (mayTellMore<Kind, Named>(cell, common)) entry.link->overwritesInput = true;
    alike = DependenceLog::note<Kind>(entry, source, common);
    if (isWatched(common)) alike = dependences_.sight(entry, source, sink, common, alike);
    if (Kind != DependenceKind::War)
      siteMask = kSiteMask;
    else if (Named && !entry.link->overwritesInput)
      return;
  } else if (later.isStatement() && (Named || highOf(storage) == 0)) [[unlikely]] {
    // What flows between statements through registers is known from the text.
    if (later.followsStatementAt(source))
      alike = statementLinks_.note(Kind, source, sink, later, object);
    else
      alike.until = later.statement->activationStart;
  }
  OuterSources& known = outer<Kind, Named>(sink);
  known.from = alike.from;
  known.length = alike.until - alike.from;
  known.until = later.end;
  known.siteMask = siteMask;
  known.site = source & siteMask;
  if (Named) outerObject<Kind>(sink) = object;
}

template <bool Named>
[[gnu::noinline]] void CellRules::dependOnEarlierReads(Cell& cell, Stamp sink,
                                                       const Iteration& current,
                                                       std::uint64_t storage) {
  for (; cell.earlier != 0; earlierReads.pop(cell.earlier)) {
    const Stamp read = EarlierReads::top(cell.earlier);
    if (EarlierReads::isForStatement(read))
      dependOnStatement(read, sink, current, storage);
    else
      depend<DependenceKind::War>(read, cell, MemoryAccess<Named>{sink, &current, storage});
  }
}

} // namespace dp
