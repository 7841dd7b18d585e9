// Facts and runs as bytes, in a checksummed zstd frame.
//
// Facts are read only by the release that wrote them, so they are a plain binary archive, which
// is quick. Runs must open in every later release, so they are MessagePack with named fields.
#include "model/archive.h"
#include "model/error.h"
#include "model/profile.h"
#include "model/relocation.h"
#include "model/stored_form.h"
#include "model/task_findings.h"

#include <msgpack/unpack.hpp>

namespace dp {

/// The last value of each enumeration that a run holds.
constexpr DependenceKind lastValue(DependenceKind /*any*/) { return DependenceKind::Waw; }
constexpr Operator lastValue(Operator /*any*/) { return Operator::Max; }
constexpr ObstacleKind lastValue(ObstacleKind /*any*/) { return ObstacleKind::OutsideFocus; }
constexpr Hindrance lastValue(Hindrance /*any*/) { return Hindrance::Shape; }
constexpr UnitKind lastValue(UnitKind /*any*/) { return UnitKind::Control; }
constexpr Role lastValue(Role /*any*/) { return Role::LastPrivate; }

DP_STORED(Location, file, line, column)
DP_STORED(Obstacle, kind, subject, where)
DP_STORED(Holder, variable, function, record, updates)
DP_STORED(StatementFacts, firstLine, lastLine, kind, callee, exits, usesErrno)
DP_STORED(StatementEdge, from, to, kind, carried, scalar, variable)
DP_STORED(StatementExtremes, longest, longestOwn, mostCalls)
DP_STORED(StatementCounts, instructions, byLevel, frees, barriers)
DP_STORED(LevelCounts, activations, instructions)
DP_STORED(RegionCounts, byLevel, longestStatements, statements, abandoned)
DP_STORED(RegionProfile, where, function, isLoopBody, ordinal, statements, counts, edges)
DP_STORED(Nesting, outer, inner, instructions)
template <> inline constexpr bool kHasOptionalFields<ScalarFacts> = true;
DP_STORED(ScalarFacts, name, role, op, step, controlsLoop, readAfterLoop, enumeration)
DP_STORED(ObservedDependence, kind, variable, storage, source, sink, sourceHolder, sinkHolder,
          iterations, minDistance, maxDistance, update, fixedAddress, overwritesInput, updates)
template <> inline constexpr bool kHasOptionalFields<NamedStorage> = true;
DP_STORED(NamedStorage, aggregate, soleUpdate, counter, induction, evidence, summedParts)
DP_STORED(LoopProof, iterations, hindrance, subject, where)
DP_STORED(AccessCounts, all, saved)
DP_STORED(LoopProfile, where, ordinal, lastLine, function, canonical, invocations, iterations,
          longestInvocation, instructions, scalars, storage, dependences, obstacles, lines,
          linesRun, proof)
DP_STORED(ThreadSharing, variable, kind, source, sink)
DP_STORED(Profile, instructions, accesses, sourceHashes, loops, sharing, regions, nest)
template <> inline constexpr bool kHasOptionalFields<RunOrigin> = true;
DP_STORED(RunOrigin, label, host, ended, status, input, focus)
DP_STORED(StoredSamples, files, bytes)
DP_STORED(Run, command, complete, modules, profile, origin, samples)

namespace {

constexpr int kRunFormat = 1;

/// What every release's runs begin with.
struct RunHeader {
  int format = kRunFormat;
};

template <typename RunOrReference> struct RunFile : RunHeader {
  RunOrReference run;
};

} // namespace

DP_STORED(RunHeader, format)
DP_STORED(RunFile<Run>, format, run)
DP_STORED(RunFile<const Run&>, format, run)

namespace {

msgpack::sbuffer packRun(const Run& run) {
  msgpack::sbuffer plain;
  msgpack::packer out(plain);
  pack(out, RunFile<const Run&>{{}, run});
  return plain;
}

Run unpackRun(std::string_view plain, const Unpacker& unpacker) try {
  constexpr std::size_t kMaxDepth = 64;
  const std::size_t most = plain.size();
  const auto inPlace = [](msgpack::type::object_type, std::size_t, void*) { return true; };
  const msgpack::object_handle stored = msgpack::unpack(
      plain.data(), plain.size(), inPlace, nullptr, {most, most, most, most, most, kMaxDepth});
  if (const int format = unpacker.get<RunHeader>(*stored).format; format != kRunFormat)
    throw Error("it has format {}, and this dp-hybrid reads format {}; use a newer release", format,
                kRunFormat);
  Run run = unpacker.get<RunFile<Run>>(*stored).run;
  if (!std::ranges::all_of(run.profile.regions, isWellFormed))
    throw Error("it describes a region that cannot be");
  return run;
} catch (const msgpack::unpack_error&) {
  throw Error("it is not a run that dp-hybrid stored");
} catch (const msgpack::type_error&) {
  throw Error("it is not a run that dp-hybrid stored");
}

} // namespace

std::string encodeFacts(const ModuleFacts& facts) { return archived(facts); }

ModuleFacts decodeFacts(std::string_view bytes) { return unarchived<ModuleFacts>(bytes); }

std::string encodeRun(const Run& run) {
  const msgpack::sbuffer plain = packRun(run);
  return packBytes({plain.data(), plain.size()});
}

Run decodeRun(std::string_view bytes) { return unpackRun(unpackBytes(bytes), {}); }

/// Goes through the stored form, so that it finds every path, whichever field holds it.
Run relocated(const Run& run, const std::string& from, const std::string& to) {
  const auto move = [&, folder = from + '/'](std::string& text) {
    if (text.starts_with(folder)) text.replace(0, from.size(), to);
  };
  const msgpack::sbuffer plain = packRun(run);
  Run result = unpackRun({plain.data(), plain.size()}, {move});
  result.command = run.command;
  result.origin = run.origin;
  result.profile.normalise();
  return result;
}

} // namespace dp
