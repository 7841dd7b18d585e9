#include "parallel-analysis/dependence_finder.h"

namespace dp {
namespace {

SinkTag tagOf(AccessCode code, Stamp sink) {
  static constexpr std::array kKinds{static_cast<unsigned>(DependenceKind::Raw),
                                     static_cast<unsigned>(DependenceKind::Waw),
                                     SinkTag::kRawAndWaw};
  return {kKinds[static_cast<std::size_t>(code.kind())], sink, code.bits()};
}

OuterSources ofAnySite(TimeSpan alike, const Invocation& later, std::uint32_t variant) {
  return {alike.from, alike.until - alike.from, later.end, 0, variant};
}

OuterSources ofSite(Stamp source, TimeSpan alike, const Invocation& later, AccessCode code) {
  return {alike.from | (source & kSiteMask), alike.until - alike.from, later.end, kSiteMask,
          code.bits()};
}

} // namespace

void DependenceFinder::handOver(DataObservations& seen) {
  log_.handOver(seen);
  statementLinks.handOver(seen);
}

inline TimeSpan DependenceFinder::dependWithin(const Invocation& later, Stamp source, Sink sink,
                                               ObjectId object) {
  if (!later.isStatement()) return {later.around->start, later.start};
  if (!later.followsStatementAt(source))
    return {later.around->start, later.statement.activationStart};
  return statementLinks.note(sink.kind, source, sink.stamp, later, object);
}

TimeSpan DependenceFinder::noteFlow(Stamp write, Stamp sink, const Iteration& carrier,
                                    AccessCode code, Shortcut* own) {
  const Sink raw{DependenceKind::Raw, sink};
  const Sink waw{DependenceKind::Waw, sink};
  const SinkTag tag = tagOf(code, sink);
  if (code.readsAndWrites())
    return log_.noteFlow(tag, std::array{raw, waw}, write, carrier, code.subject(), own);
  return log_.noteFlow(tag, std::array{code.kind() == RecordKind::Read ? raw : waw}, write, carrier,
                       code.subject(), own);
}

/// Calls nothing in the usual cases, and so has few registers to save.
void DependenceFinder::dependOnOuterWrite(Stamp write, Stamp sink, const Iteration& current,
                                          AccessCode code, SiteMemo& known) {
  fetchAhead(current.invocation);
  const Invocation& later = current.invocation->firstAfter(write);
  const Iteration& common = *later.around;
  if (write < common.start) {
    const Shortcut* shortcut = &known.shortcut;
    std::uint64_t key = Shortcut::flowKey(write, common);
    if ((shortcut->key & ~Shortcut::kDistant) != key && shortcut->key != 0) [[unlikely]]
      shortcut = &log_.find(key |= tagOf(code, sink).bits, code.bits());
    if (shortcut->variant == code.bits() && shortcut->takesFlow(key, write, common)) {
      hit(*shortcut, code, common);
      known.outer = ofSite(write, shortcut->flowSources(common), later, code);
      return;
    }
  } else if (!later.isStatement()) {
    known.outer = ofAnySite({common.start, later.start}, later, code.bits());
    return;
  }
  learnOuterWrite(write, sink, later, code, known);
}

[[gnu::noinline]] void DependenceFinder::learnOuterWrite(Stamp write, Stamp sink,
                                                         const Invocation& later, AccessCode code,
                                                         SiteMemo& known) {
  const ObjectId object = code.subject();
  if (const Iteration& common = *later.around; write < common.start) {
    known.outer = ofSite(write, noteFlow(write, sink, common, code, &known.shortcut), later, code);
    return;
  }
  const bool reads = code.kind() == RecordKind::Read;
  TimeSpan alike =
      dependWithin(later, write, {reads ? DependenceKind::Raw : DependenceKind::Waw, sink}, object);
  if (code.readsAndWrites())
    alike.narrowTo(dependWithin(later, write, {DependenceKind::Raw, sink}, object));
  known.outer = ofAnySite(alike, later, code.bits());
}

void DependenceFinder::dependOnOuterRead(Stamp read, Stamp sink, const Iteration& current,
                                         ObjectId object, Stamp overwritten) {
  const Invocation& later = current.invocation->firstAfter(read);
  const Iteration& common = *later.around;
  TimeSpan alike{common.loopStart, common.start};
  if (read >= common.start) {
    alike = dependWithin(later, read, {DependenceKind::War, sink}, object);
  } else {
    const std::uint64_t key = SinkTag::ofWar(sink, object).bits | Shortcut::warKey(common);
    const Shortcut& shared = log_.find(key, object);
    const bool input = isInput(overwritten, common, object);
    if (shared.variant == object && shared.takesWar(key, input)) [[likely]]
      shared.rows[0].hit(common);
    else
      alike = log_.noteWar(sink, read, common, object, input, nullptr);
    // The next cell may hold input, where this one does not.
    if (object != 0 && !input && (shared.key != key || shared.reach == 0)) return;
  }
  memos_.reads(sink).outer = ofAnySite(alike, later, object);
}

} // namespace dp
