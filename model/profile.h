// What one run observed, in the source's terms, so that runs add up without their binaries.
#pragma once

#include "model/facts.h"
#include "model/loop_sample.h"
#include "model/region_profile.h"
#include "model/run_origin.h"
#include "model/thread_sharing.h"

#include <functional>
#include <map>
#include <set>

namespace dp {

struct ObservedDependence {
  DependenceKind kind{};
  std::string variable;
  std::string storage; ///< The NamedStorage that it runs through, if any.
  Location source;
  Location sink;
  Holder sourceHolder;
  Holder sinkHolder;
  std::uint64_t iterations = 0; ///< Those in which the sink depended on an earlier one.
  std::uint32_t minDistance = 0;
  std::uint32_t maxDistance = 0;
  Operator update{};            ///< Set if nothing but updates with it touched the bytes.
  bool fixedAddress = false;    ///< Those updates stand in the loop, and keep their address.
  bool overwritesInput = false; ///< A WAR whose read saw a value from before the loop.
  std::set<Location> updates;   ///< Where those updates stand.
};

/// What is known about a variable that a loop names. Each bit only ever turns on.
enum Evidence : std::uint16_t {
  kReadsInput = 1U << 0U,       ///< The loop read a value from before it.
  kFinalValueRead = 1U << 1U,   ///< Later code read what the final iteration wrote.
  kEarlierValueRead = 1U << 2U, ///< Later code read what another iteration wrote.
  kCarriesFlow = 1U << 3U,      ///< The loop carries a RAW dependence on it.
  kThroughPointer = 1U << 4U,   ///< The loop touched it other than by its name.
  kOutOfReach = 1U << 5U,       ///< Some access would not go to a clause's private copy.
  kUnseenReaders = 1U << 6U,    ///< Code that was not profiled may have read it later.
  kMaySkipWrites = 1U << 7U,    ///< An iteration may leave some of it unwritten.
  kPointerAfterLoop = 1U << 8U, ///< Later code touched it other than by its name.
  kLarge = 1U << 9U,            ///< A copy may not fit a thread's stack.
};

struct NamedStorage {
  bool aggregate = false;
  Operator soleUpdate{}; ///< Set if a `reduction` clause with this operator may take it whole.
  bool counter = false;
  ScalarFacts induction;
  std::uint16_t evidence = 0;
  std::vector<std::string> summedParts; ///< Set if the body adds to it as a whole: see Reduction.
};

struct LoopProfile {
  Location where;
  std::uint32_t ordinal = 0;
  std::uint32_t lastLine = 0;
  std::string function;
  bool canonical = false;
  std::uint64_t invocations = 0;
  std::uint64_t iterations = 0;
  std::uint64_t longestInvocation = 0;
  std::uint64_t instructions = 0;
  std::set<ScalarFacts> scalars;
  std::map<std::string, NamedStorage> storage;
  std::vector<ObservedDependence> dependences;
  std::set<Obstacle> obstacles;
  std::set<std::uint32_t> lines;
  std::set<std::uint32_t> linesRun;
  LoopProof proof;

  /// One of `dependences`, joined with those that differ from it only in their storage.
  [[nodiscard]] ObservedDependence overAllStorage(const ObservedDependence& part) const;
};

struct Profile {
  std::uint64_t instructions = 0;
  AccessCounts accesses;
  std::map<std::string, std::uint64_t> sourceHashes;
  std::vector<LoopProfile> loops; ///< In the order of their places.
  std::set<ThreadSharing> sharing;
  std::vector<RegionProfile> regions;
  std::vector<Nesting> nest;

  /// Adds the counts and joins the evidence. The result is the same in any order.
  void add(const Profile& other);
  /// Joins the entries that describe the same loop or dependence, and sorts them.
  void normalise();
};

struct Run {
  std::vector<std::string> command;
  bool complete = false;
  /// The fingerprints of each translation unit, by which runs of one build are known.
  std::map<std::string, std::set<std::uint64_t>> modules;
  Profile profile;
  RunOrigin origin;
  StoredSamples samples;
};

/// Calls its argument for each of some runs in turn.
using RunSource = std::function<void(const std::function<void(const Run&)>&)>;

std::string encodeRun(const Run& run);
/// Throws an Error that says what is wrong with bytes that are not a run of a known format.
Run decodeRun(std::string_view bytes);

} // namespace dp
