#include "parallel-analysis/program.h"

#include "model/error.h"

#include <algorithm>

namespace dp {
namespace {

Location lineOf(const Linked<SiteFacts>& site) {
  Location location = site.module->locate(site->place);
  location.column = 0;
  return location;
}

} // namespace

bool LinkedModule::encloses(Index outer, Index inner) const {
  while (inner != kNone && inner != outer) inner = facts.loops[inner].parent;
  return inner != kNone;
}

Location LinkedModule::locate(const Place& place) const {
  if (place.file == kNone) return {};
  return {facts.files[place.file].path, place.line, place.column};
}

CandidateId LinkedLoop::candidateFor(ObjectId object) const {
  const auto found = std::ranges::lower_bound(candidates, std::pair(object, CandidateId{0}));
  return found != candidates.end() && found->first == object ? found->second : kNone;
}

bool LinkedLoop::isInRegister(CandidateId candidate) const {
  const Index object = facts->candidates[candidate - firstCandidate].object;
  return module->facts.objects[object].storage == Storage::Register;
}

Program::Program() : objects(1), updateClasses_(kMaxSites) {
  // Site 0 is library code that no call of the user's led to.
  static const LinkedModule nowhere;
  static const SiteFacts unknownSite{.variable = "(library state)"};
  sites.push_back({&nowhere, &unknownSite});
}

void Program::addModule(ModuleFacts facts, std::uint64_t hash, std::uint64_t firstEvent) {
  const std::scoped_lock lock(mutex_);
  LinkedModule& module = modules.emplace_back(LinkedModule{
      .facts = std::move(facts),
      .hash = hash,
      .firstEvent = firstEvent,
      .firstLoop = static_cast<LoopId>(loops.size()),
      .firstFunction = static_cast<Index>(functions.size()),
      .firstObstacle = static_cast<Index>(obstacles.size()),
      .firstRegion = static_cast<RegionId>(regions.size()),
  });
  if (!module.facts.events.empty()) byFirstEvent_[firstEvent] = &module;
  module.sites.resize(module.facts.sites.size());
  for (const FunctionFacts& function : module.facts.functions) {
    functions.push_back({&module, &function});
    mostRegisters = std::max(mostRegisters, function.registers);
  }
  for (const ObstacleFacts& obstacle : module.facts.obstacles)
    obstacles.push_back({&module, &obstacle});
  for (const RegionFacts& region : module.facts.regions)
    regions.push_back(
        {{&module, &region}, region.loop == kNone ? kNone : module.firstLoop + region.loop});
  linkObjects(module);
  linkLoops(module);
}

void Program::linkObjects(LinkedModule& module) {
  for (const ObjectFacts& object : module.facts.objects) {
    auto id = static_cast<ObjectId>(objects.size());
    if (!object.symbol.empty()) id = bySymbol_.try_emplace(object.symbol, id).first->second;
    if (id == objects.size()) objects.emplace_back();
    objects[id].push_back({&module, &object});
    module.objects.push_back(id);
  }
}

void Program::linkLoops(LinkedModule& module) {
  if (std::max(loops.size() + module.facts.loops.size(), objects.size()) > kMaxLoops)
    throw Error("the program has more than {} loops or variables, which is the limit; "
                "instrument only the parts of it that matter",
                kMaxLoops);
  for (const LoopFacts& facts : module.facts.loops) {
    LinkedLoop loop{{&module, &facts}};
    loop.source = byPlace_.try_emplace({module.locate(facts.place), facts.ordinal}, loops.size())
                      .first->second;
    loop.firstCandidate = evidence.size();
    for (const CandidateFacts& candidate : facts.candidates) {
      loop.candidates.emplace_back(module.objects[candidate.object], evidence.size());
      openCandidates_.insert(loop.candidates.back());
      evidence.emplace_back(0);
    }
    std::ranges::sort(loop.candidates);
    loops.push_back(std::move(loop));
  }
}

LinkedModule* Program::moduleOfEvent(std::uint64_t event) {
  const auto after = byFirstEvent_.upper_bound(event);
  if (after == byFirstEvent_.begin()) return nullptr;
  LinkedModule* module = std::prev(after)->second;
  return event - module->firstEvent < module->facts.events.size() ? module : nullptr;
}

SiteId Program::siteId(LinkedModule& module, Index site) {
  if (site == kNone) return 0;
  SiteId& id = module.sites[site];
  if (id != 0) return id;
  const SiteFacts& facts = module.facts.sites[site];
  // One id for the read and the write of `x = x + y` lets them be one record.
  SiteFacts line = facts;
  line.place.column = 0;
  SiteId& shared = module.sitesByLine[std::move(line)];
  if (shared != 0) return id = shared;

  if (nextSite_ >= kMaxSites)
    throw Error("the run executed more than {} distinct accesses, which is the limit; "
                "instrument only the parts of the program that matter",
                kMaxSites / 2);
  id = shared = std::exchange(nextSite_, nextSite_ + 2) + (facts.update != Operator::None ? 1 : 0);
  sites.grow_to_at_least(id + 1);
  sites[id] = {&module, &facts};
  updateClasses_[id] = static_cast<unsigned>(facts.update) << 8U | facts.updateType;
  return id;
}

bool Program::mayLeavePointer(LoopId loop, const CandidateFacts& candidate) const {
  const LinkedModule& module = *loops[loop].module;
  const auto isInLoop = [&](const ForeignCall& call) {
    return module.encloses(loop - module.firstLoop, call.loop);
  };
  return candidate.leavesPointer ||
         std::ranges::any_of(module.facts.objects[candidate.object].passedIn, isInLoop);
}

bool Program::hasOpenCandidate(ObjectId object) {
  const std::scoped_lock lock(mutex_);
  auto [candidate, end] = openCandidates_.equal_range(object);
  while (candidate != end && isSettled(candidate->second))
    candidate = openCandidates_.erase(candidate);
  return candidate != end;
}

/// A callee's name for its parameter would mean little at the loop; the variable's own does.
std::string Program::variableName(const Linked<SiteFacts>& sink, const LinkedModule& module,
                                  Index function, ObjectId object) const {
  const bool inCallee = sink->inlined || sink.module != &module || sink->function != function;
  const bool isResult = sink->variable.ends_with("()");
  if (object == 0 || !(isResult || (sink->indirect && inCallee))) return sink->variable;
  const std::string& name = objects[object].front()->name;
  if (name.empty()) return sink->variable;

  const std::size_t field = sink->variable.find_first_of(">.");
  const bool sameRecord =
      !sink->record.empty() && std::ranges::any_of(objects[object], [&](const auto& declared) {
        return declared->record == sink->record;
      });
  return sameRecord && field != std::string::npos ? name + "." + sink->variable.substr(field + 1)
                                                  : name;
}

DependenceId Program::dependenceId(DependenceKind kind, LoopId loop, SiteId source, SiteId sink,
                                   ObjectId object) {
  const std::scoped_lock lock(mutex_);
  const CandidateId candidate = loops[loop].candidateFor(object);
  if (candidate == kNone && object != 0 && objects[object].front()->storage == Storage::Register)
    return kNone;
  if (candidate != kNone && kind == DependenceKind::Raw) addEvidence(candidate, kCarriesFlow);

  // A library call goes by the operand that it writes, but may read any.
  const SiteId named = kind == DependenceKind::Raw && sites[sink]->guessed ? source : sink;
  DependenceKey key{kind,
                    loop,
                    candidate,
                    kind == DependenceKind::War ? Location{} : lineOf(sites[source]),
                    lineOf(sites[sink]),
                    variableName(sites[named], *loops[loop].module, loops[loop]->function, object)};
  const auto [entry, isNew] = dependenceIds_.try_emplace(key, dependences.size());
  if (!isNew) return entry->second;
  dependences.push_back(key);

  // Keys that differ only in their storage share an id, so that an iteration counts once.
  const auto shareWith = [&](CandidateId other) {
    key.candidate = other;
    if (const auto twin = dependenceIds_.find(key); twin != dependenceIds_.end())
      entry->second = std::min(entry->second, twin->second);
  };
  shareWith(kNone);
  for (const auto& other : loops[loop].candidates) shareWith(other.second);
  return entry->second;
}

} // namespace dp
