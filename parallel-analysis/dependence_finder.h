// Finds what joins an access of memory to an earlier stamp of the same bytes.
//
// Among the running loops, the deepest that began before that stamp encloses both ends, and carries
// the dependence if its current iteration began after the stamp. All that is inline here runs for
// nearly every access.
#pragma once

#include "parallel-analysis/dependence_log.h"
#include "parallel-analysis/site_memos.h"
#include "parallel-analysis/statement_links.h"

namespace dp {

struct MemoryAccess {
  Stamp stamp; ///< With the cell's span.
  const Iteration& iteration;
  ObjectId object;
};

class DependenceFinder {
public:
  explicit DependenceFinder(Program& program) : log_(program) {}

  void beginBatch(Batch& batch) { log_.beginBatch(batch); }
  void endBatch() { log_.endBatch(); }
  void handOver(DataObservations& seen);

  /// The RAW of a read, the WAW of a write, or both. The code's subject is the object.
  [[gnu::always_inline]] void dependOnWrite(Stamp write, Stamp sink, const Iteration& current,
                                            AccessCode code) {
    if (write < current.quietFrom) {
      if (SiteMemo& known = memos_.outerWrites(write, sink, code);
          !known.outer.covers(write, sink, code.bits())) [[unlikely]]
        dependOnOuterWrite(write, sink, current, code, known);
    } else if (write >= current.start || write < current.loopStart) {
      return;
    } else if (Shortcut& own = memos_.innerWrites(write, sink, code);
               own.variant == code.bits() &&
               own.takesFlow(Shortcut::flowKey(write, current), write, current)) [[likely]] {
      hit(own, code, current);
    } else {
      noteFlow(write, sink, current, code, &own);
    }
  }

  /// The WAR of an access that replaces the write `overwritten`.
  [[gnu::always_inline]] void dependOnRead(Stamp read, Stamp overwritten,
                                           const MemoryAccess& access) {
    const auto& [sink, current, object] = access;
    if (read >= current.start) return;
    SiteMemo& memo = memos_.reads(sink);
    if (read < current.loopStart) {
      if (read < current.quietFrom && !memo.outer.covers(read, sink, object)) [[unlikely]]
        dependOnOuterRead(read, sink, current, object, overwritten);
      return;
    }
    Shortcut& own = memo.shortcut;
    const bool input = isInput(overwritten, current, object);
    if (own.variant == object && own.takesWar(Shortcut::warKey(current), input)) [[likely]]
      own.rows[0].hit(current);
    else
      log_.noteWar(sink, read, current, object, input, &own);
  }

  StatementLinks statementLinks;

private:
  /// A WAR on a variable tells more if the value that it overwrites is from before the loop.
  static bool isInput(Stamp write, const Iteration& carrier, ObjectId object) {
    return object != 0 && write < carrier.loopStart;
  }
  [[gnu::always_inline]] static void hit(const Shortcut& shortcut, AccessCode code,
                                         const Iteration& carrier) {
    shortcut.rows[0].hit(carrier);
    if (code.readsAndWrites()) shortcut.rows[1].hit(carrier);
  }

  // These take the access in pieces, so that their callers can keep it in registers.
  TimeSpan noteFlow(Stamp write, Stamp sink, const Iteration& carrier, AccessCode code,
                    Shortcut* own);
  void dependOnOuterWrite(Stamp write, Stamp sink, const Iteration& current, AccessCode code,
                          SiteMemo& known);
  void learnOuterWrite(Stamp write, Stamp sink, const Invocation& later, AccessCode code,
                       SiteMemo& known);
  void dependOnOuterRead(Stamp read, Stamp sink, const Iteration& current, ObjectId object,
                         Stamp overwritten);
  /// `source` lies in the iteration around `later`. Returns the times that are like it.
  TimeSpan dependWithin(const Invocation& later, Stamp source, Sink sink, ObjectId object);

  SiteMemos memos_;
  DependenceLog log_;
};

} // namespace dp
