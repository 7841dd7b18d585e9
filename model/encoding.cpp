// Facts and runs as bytes, in a checksummed zstd frame.
//
// Facts are read only by the release that wrote them, so they are a plain binary archive, which
// is quick. Runs must open in every later release, so they are MessagePack with named fields.
#include "model/error.h"
#include "model/stored_form.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <nlohmann/json.hpp>
#include <zstd.h>

#include <memory>
#include <sstream>

namespace dp {

using Json = nlohmann::json;

template <typename T>
concept Positional = requires(T value) { value.fields(); };

template <typename Archive, Positional T> void serialize(Archive& archive, T& value) {
  std::apply(archive, value.fields());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line, column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Obstacle, kind, subject, where)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UnitFacts, firstLine, lastLine)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScalarFacts, name, role, op, step, controlsLoop, readAfterLoop)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ObservedDependence, kind, variable, storage, source, sink,
                                   sourceUnit, sinkUnit, iterations, minDistance, maxDistance,
                                   update, fixedAddress, overwritesInput, updates)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NamedStorage, aggregate, soleUpdate, counter, induction,
                                   evidence)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LoopProof, iterations, hindrance, subject, where)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AccessCounts, all, saved)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LoopProfile, where, ordinal, lastLine, function, canonical,
                                   invocations, iterations, longestInvocation, instructions,
                                   scalars, storage, dependences, obstacles, lines, linesRun, proof)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ThreadSharing, variable, kind, source, sink)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, instructions, accesses, sourceHashes, loops, sharing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunOrigin, label, host, ended, status)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Run, command, complete, modules, profile, origin)

namespace {

constexpr int kRunFormat = 1;
constexpr unsigned long long kMaxUnpackedBytes = 1ULL << 30U;

std::string pack(std::string_view plain) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  packed.resize(
      ZSTD_compress2(context.get(), packed.data(), packed.size(), plain.data(), plain.size()));
  return packed;
}

std::string unpack(std::string_view packed) {
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kMaxUnpackedBytes) throw Error("it was not written by dp-hybrid");
  std::string plain(size, '\0');
  const auto result = ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size());
  if (ZSTD_isError(result) != 0) throw Error("it is damaged ({})", ZSTD_getErrorName(result));
  return plain;
}

} // namespace

std::string encodeFacts(const ModuleFacts& facts) {
  std::ostringstream plain;
  cereal::BinaryOutputArchive{plain}(facts);
  return pack(plain.view());
}

ModuleFacts decodeFacts(std::string_view bytes) {
  std::istringstream plain(unpack(bytes));
  ModuleFacts facts;
  cereal::BinaryInputArchive{plain}(facts);
  return facts;
}

Json storedForm(const Run& run) { return run; }

Run runFromStoredForm(const Json& stored) { return stored.get<Run>(); }

std::string encodeRun(const Run& run) {
  std::string plain;
  Json::to_msgpack({{"format", kRunFormat}, {"run", run}}, plain);
  return pack(plain);
}

Run decodeRun(std::string_view bytes) try {
  const Json json = parseMessagePack(unpack(bytes));
  const int format = json.at("format");
  if (format != kRunFormat)
    throw Error("it has format {}, and this dp-hybrid reads format {}; use a newer release", format,
                kRunFormat);
  return runFromStoredForm(json.at("run"));
} catch (const Json::exception&) {
  throw Error("it is not a run that dp-hybrid stored");
}

} // namespace dp
