#include "model/profile.h"

#include "model/fold.h"

namespace dp {
namespace {

auto identityInReports(const ObservedDependence& d) {
  // A WAR is known by its sink alone.
  const bool anySource = d.kind == DependenceKind::War;
  return std::tuple(d.kind, std::string_view(d.sink.file), d.sink.line,
                    anySource ? std::string_view() : d.source.file, anySource ? 0 : d.source.line,
                    std::string_view(d.variable));
}

auto identity(const ObservedDependence& d) {
  return std::pair(identityInReports(d), std::string_view(d.storage));
}

void joinDependences(ObservedDependence& into, const ObservedDependence& from) {
  const auto witness = [](const ObservedDependence& d) {
    return std::tie(d.minDistance, d.source, d.sink, d.sourceHolder, d.sinkHolder);
  };
  if (witness(from) < witness(into))
    std::tie(into.minDistance, into.source, into.sink, into.sourceHolder, into.sinkHolder) =
        witness(from);
  into.maxDistance = into.kind == DependenceKind::War
                         ? into.minDistance
                         : std::max(into.maxDistance, from.maxDistance);
  into.iterations += from.iterations;
  if (into.update != from.update) into.update = Operator::None;
  into.updates.insert(from.updates.begin(), from.updates.end());
  into.fixedAddress &= from.fixedAddress;
  into.overwritesInput |= from.overwritesInput;
}

void joinStorage(NamedStorage& into, const NamedStorage& from) {
  into.aggregate |= from.aggregate;
  into.evidence |= from.evidence;
  if (into.soleUpdate != from.soleUpdate || into.summedParts != from.summedParts)
    into.soleUpdate = Operator::None;
  into.summedParts = std::max(into.summedParts, from.summedParts);
  into.counter &= from.counter;
  if (into.induction.step != from.induction.step) into.induction.step.clear();
}

void joinLoops(LoopProfile& into, LoopProfile& from) {
  into.function = std::min(into.function, from.function);
  into.canonical &= from.canonical;
  into.invocations += from.invocations;
  into.iterations += from.iterations;
  into.longestInvocation = std::max(into.longestInvocation, from.longestInvocation);
  into.instructions += from.instructions;
  into.scalars.merge(from.scalars);
  for (const auto& [name, storage] : from.storage)
    joinStorage(into.storage.try_emplace(name, storage).first->second, storage);
  std::ranges::move(from.dependences, std::back_inserter(into.dependences));
  into.obstacles.merge(from.obstacles);
  into.lines.merge(from.lines);
  into.linesRun.merge(from.linesRun);
  into.proof.add(from.proof);
}

} // namespace

ObservedDependence LoopProfile::overAllStorage(const ObservedDependence& part) const {
  ObservedDependence whole = part;
  for (const ObservedDependence& other :
       std::ranges::equal_range(dependences, identityInReports(part), {}, identityInReports))
    if (&other != &part) joinDependences(whole, other);
  return whole;
}

void Profile::add(const Profile& other) {
  instructions += other.instructions;
  accesses.add(other.accesses);
  sourceHashes.insert(other.sourceHashes.begin(), other.sourceHashes.end());
  loops.insert(loops.end(), other.loops.begin(), other.loops.end());
  sharing.insert(other.sharing.begin(), other.sharing.end());
  regions.insert(regions.end(), other.regions.begin(), other.regions.end());
  nest.insert(nest.end(), other.nest.begin(), other.nest.end());
  normalise();
}

void Profile::normalise() {
  const auto place = [](const LoopProfile& loop) { return std::tie(loop.where, loop.ordinal); };
  fold(loops, place, joinLoops);
  for (LoopProfile& loop : loops) fold(loop.dependences, identity, joinDependences);
  dp::normalise(regions);
  dp::normalise(nest);
}

} // namespace dp
