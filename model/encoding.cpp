// Facts and runs as bytes, in a checksummed zstd frame.
//
// Facts are read only by the release that wrote them, so they are a plain binary archive, which
// is quick. Runs must open in every later release, so they are MessagePack with named fields.
#include "model/archive.h"
#include "model/error.h"
#include "model/stored_form.h"

#include <nlohmann/json.hpp>

namespace dp {

using Json = nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line, column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Obstacle, kind, subject, where)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Holder, variable, function, record, updates)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StatementFacts, firstLine, lastLine, kind, callee, exits,
                                   usesErrno)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StatementEdge, from, to, kind, carried, scalar, variable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StatementExtremes, longest, longestOwn, mostCalls)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StatementCounts, instructions, byLevel, frees, barriers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LevelCounts, activations, instructions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RegionCounts, byLevel, longestStatements, statements, abandoned)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RegionProfile, where, function, isLoopBody, ordinal, statements,
                                   counts, edges)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Nesting, outer, inner, instructions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScalarFacts, name, role, op, step, controlsLoop, readAfterLoop)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ObservedDependence, kind, variable, storage, source, sink,
                                   sourceHolder, sinkHolder, iterations, minDistance, maxDistance,
                                   update, fixedAddress, overwritesInput, updates)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(NamedStorage, aggregate, soleUpdate, counter,
                                                induction, evidence, summedParts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LoopProof, iterations, hindrance, subject, where)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AccessCounts, all, saved)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LoopProfile, where, ordinal, lastLine, function, canonical,
                                   invocations, iterations, longestInvocation, instructions,
                                   scalars, storage, dependences, obstacles, lines, linesRun, proof)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ThreadSharing, variable, kind, source, sink)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, instructions, accesses, sourceHashes, loops, sharing,
                                   regions, nest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunOrigin, label, host, ended, status, input, focus)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredSamples, files, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Run, command, complete, modules, profile, origin, samples)

namespace {

constexpr int kRunFormat = 1;

} // namespace

std::string encodeFacts(const ModuleFacts& facts) { return archived(facts); }

ModuleFacts decodeFacts(std::string_view bytes) { return unarchived<ModuleFacts>(bytes); }

Json storedForm(const Run& run) { return run; }

Run runFromStoredForm(const Json& stored) {
  Run run = stored.get<Run>();
  if (!std::ranges::all_of(run.profile.regions, isWellFormed))
    throw Error("it describes a region that cannot be");
  return run;
}

std::string encodeRun(const Run& run) {
  std::string plain;
  Json::to_msgpack({{"format", kRunFormat}, {"run", run}}, plain);
  return packBytes(plain);
}

Run decodeRun(std::string_view bytes) try {
  const Json json = parseMessagePack(unpackBytes(bytes));
  const int format = json.at("format");
  if (format != kRunFormat)
    throw Error("it has format {}, and this dp-hybrid reads format {}; use a newer release", format,
                kRunFormat);
  return runFromStoredForm(json.at("run"));
} catch (const Json::exception&) {
  throw Error("it is not a run that dp-hybrid stored");
}

} // namespace dp
