// The facts of all modules of a run, linked: one id for each site, variable and loop.
//
// Only the decoding stage adds to it. Shards read it meanwhile, so its tables never move.
#pragma once

#include "model/profile.h"
#include "parallel-analysis/stamp.h"

#include <tbb/concurrent_vector.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <span>
#include <unordered_map>

namespace dp {

struct LinkedModule {
  ModuleFacts facts;
  std::uint64_t hash = 0;
  std::uint64_t firstEvent = 0;
  LoopId firstLoop = 0;
  Index firstFunction = 0;
  Index firstObstacle = 0;
  RegionId firstRegion = 0;
  std::vector<ObjectId> objects;
  std::vector<SiteId> sites; ///< 0 until the site first runs: ids are few.
  std::map<SiteFacts, SiteId> sitesByLine;

  [[nodiscard]] Location locate(const Place& place) const;
  /// Whether its loop `outer` is its loop `inner` or encloses it.
  [[nodiscard]] bool encloses(Index outer, Index inner) const;
};

/// Some facts, and the module whose tables they refer to.
template <typename Facts> struct Linked {
  const LinkedModule* module = nullptr;
  const Facts* facts = nullptr;

  const Facts* operator->() const { return facts; }
};

struct LinkedLoop : Linked<LoopFacts> {
  LoopId source = 0; ///< The first copy of the same source loop.
  CandidateId firstCandidate = 0;
  std::vector<std::pair<ObjectId, CandidateId>> candidates; ///< Sorted.

  /// kNone if the loop's clauses could not name the object.
  [[nodiscard]] CandidateId candidateFor(ObjectId object) const;
  [[nodiscard]] bool isInRegister(CandidateId candidate) const;
};

struct LinkedRegion : Linked<RegionFacts> {
  LoopId loop = kNone; ///< The innermost around it.
};

/// What tells one reported dependence from another.
struct DependenceKey {
  DependenceKind kind{};
  LoopId loop = 0;
  CandidateId candidate = kNone;
  Location sourceLine; ///< Empty for a WAR.
  Location sinkLine;
  std::string variable;

  auto operator<=>(const DependenceKey&) const = default;
};

class Program {
public:
  Program();

  void addModule(ModuleFacts facts, std::uint64_t hash, std::uint64_t firstEvent);
  /// Null if no known module has the event.
  LinkedModule* moduleOfEvent(std::uint64_t event);
  SiteId siteId(LinkedModule& module, Index site);

  /// kNone for a register that has a known role in the loop. Any thread may call it.
  DependenceId dependenceId(DependenceKind kind, LoopId loop, SiteId source, SiteId sink,
                            ObjectId object);

  /// Any thread may call it.
  DependenceKind kindOf(DependenceId dependence) {
    const std::scoped_lock lock(mutex_);
    return dependences[dependence].kind;
  }

  void addEvidence(CandidateId candidate, std::uint16_t bits) {
    if ((evidence[candidate].load(std::memory_order_relaxed) & bits) != bits)
      evidence[candidate] |= bits;
  }
  [[nodiscard]] bool hasAnyEvidence(CandidateId candidate, std::uint16_t bits) const {
    return (evidence[candidate].load(std::memory_order_relaxed) & bits) != 0;
  }
  /// After either, no clause can make it right, whatever else is seen.
  static constexpr std::uint16_t kSettling = kEarlierValueRead | kCarriesFlow;
  [[nodiscard]] bool isSettled(CandidateId candidate) const {
    return hasAnyEvidence(candidate, kSettling);
  }

  /// Whether a pointer to the candidate may outlive the loop, and with it a clause's copy. Calls to
  /// other modules count until `settlePassedAddresses` has cleared them.
  [[nodiscard]] bool mayLeavePointer(LoopId loop, const CandidateFacts& candidate) const;

  /// Whether any loop may yet privatise the object. Any thread may call it.
  bool hasOpenCandidate(ObjectId object);

  /// What a report about a function of the module should call the storage that the site touched.
  [[nodiscard]] std::string variableName(const Linked<SiteFacts>& sink, const LinkedModule& module,
                                         Index function, ObjectId object) const;

  /// The same for updates that commute, and 0 for other accesses.
  [[nodiscard]] std::uint16_t updateClass(SiteId site) const { return updateClasses_[site]; }

  std::deque<LinkedModule> modules;
  tbb::concurrent_vector<Linked<SiteFacts>> sites;
  tbb::concurrent_vector<LinkedLoop> loops;
  tbb::concurrent_vector<std::atomic<std::uint16_t>> evidence; ///< By candidate.
  std::vector<std::vector<Linked<ObjectFacts>>> objects;       ///< As each module declares them.
  std::vector<Linked<FunctionFacts>> functions;
  std::vector<LinkedRegion> regions;
  std::vector<Linked<ObstacleFacts>> obstacles;
  std::vector<DependenceKey> dependences;
  std::uint32_t mostRegisters = 0; ///< Of any one function.

private:
  void linkObjects(LinkedModule& module);
  void linkLoops(LinkedModule& module);

  std::mutex mutex_; ///< Guards what is known of objects, and `dependences`.
  std::unordered_multimap<ObjectId, CandidateId> openCandidates_;
  std::map<std::uint64_t, LinkedModule*> byFirstEvent_;
  std::unordered_map<std::string, ObjectId> bySymbol_;
  std::map<std::pair<Location, std::uint32_t>, LoopId> byPlace_;
  std::map<DependenceKey, DependenceId> dependenceIds_;
  std::vector<std::uint16_t> updateClasses_;
  SiteId nextSite_ = 2; ///< An update takes the odd id after it.
};

} // namespace dp
