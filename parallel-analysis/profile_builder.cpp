#include "parallel-analysis/profile_builder.h"

#include "parallel-analysis/region_builder.h"
#include "parallel-analysis/spelling.h"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>

namespace dp {
namespace {

Location locate(const Linked<SiteFacts>& site) { return site.module->locate(site->place); }

Holder holderOf(const Linked<SiteFacts>& site) {
  const bool isPointer = site->indirect && site->function != kNone;
  return {std::string(rootOf(site->variable)),
          isPointer ? site.module->facts.functions[site->function].name : "",
          site->record.substr(0, site->record.rfind(':')), site->update != Operator::None};
}

std::set<std::string_view> filesNamedBy(const Profile& profile) {
  std::set<std::string_view> files;
  for (const LoopProfile& loop : profile.loops) {
    files.insert({loop.where.file, loop.proof.where.file});
    for (const Obstacle& obstacle : loop.obstacles) files.insert(obstacle.where.file);
    for (const ObservedDependence& dependence : loop.dependences) {
      files.insert({dependence.source.file, dependence.sink.file});
      for (const Location& update : dependence.updates) files.insert(update.file);
    }
  }
  for (const ThreadSharing& sharing : profile.sharing)
    files.insert({sharing.source.file, sharing.sink.file});
  for (const RegionProfile& region : profile.regions) files.insert(region.where.file);
  return files;
}

/// The update sites that touched a byte in common, and so are reductions together or not at all.
class UpdateGroups {
public:
  UpdateGroups(const Program& program, const DataObservations& data) : sets_(program.sites.size()) {
    for (const std::uint64_t pair : data.relatedUpdates) sets_.union_set(highOf(pair), lowOf(pair));
    for (SiteId site = 1; site < program.sites.size(); site += 2)
      if (program.sites[site].facts != nullptr) members_[sets_.find_set(site)].push_back(site);
    for (const std::uint64_t pair : data.impureUpdates)
      impure_.insert(pairOf(highOf(pair), sets_.find_set(lowOf(pair))));
  }

  /// Empty unless the sites are updates whose bytes nothing else touched in the loop.
  std::span<const SiteId> pureGroup(SiteId source, SiteId sink, LoopId loop) {
    const SiteId group = sets_.find_set(sink);
    if (!members_.contains(group) || group != sets_.find_set(source) ||
        impure_.contains(pairOf(loop, group)))
      return {};
    return members_[group];
  }

private:
  boost::disjoint_sets_with_storage<> sets_;
  std::unordered_map<SiteId, std::vector<SiteId>> members_;
  std::unordered_set<std::uint64_t> impure_;
};

class ProfileBuilder {
public:
  ProfileBuilder(const Program& program, const ControlObservations& control,
                 const DataObservations& data, RunConditions conditions)
      : program_(program), control_(control), data_(data), conditions_(conditions) {
    for (const std::uint64_t pair : control.callees) {
      const Linked<FunctionFacts>& callee = program.functions[lowOf(pair)];
      for (const Index global : callee->namedGlobals)
        if (const CandidateId candidate =
                program.loops[highOf(pair)].candidateFor(callee.module->objects[global]);
            candidate != kNone)
          namedByCallee_.insert(candidate);
    }
  }

  Profile build(const EventTable& events) {
    for (LoopId loop = 0; loop < control_.loops.size(); ++loop)
      if (control_.loops[loop].invocations > 0) loops_.emplace(loop, describe(loop));
    addObstacles();
    addDependences();
    Profile profile{.instructions = control_.instructions,
                    .accesses = control_.accesses,
                    .sharing = data_.sharing};
    for (const LinkedModule& module : program_.modules) addLines(module, events);
    for (auto& [id, loop] : loops_) profile.loops.push_back(std::move(loop));
    addRegions(profile, program_, control_, data_, conditions_.concurrent);
    profile.normalise();
    const std::set<std::string_view> named = filesNamedBy(profile);
    for (const LinkedModule& module : program_.modules)
      for (const FileFacts& file : module.facts.files)
        if (named.contains(file.path)) profile.sourceHashes[file.path] = file.hash;
    return profile;
  }

private:
  [[nodiscard]] LoopProfile describe(LoopId id) const {
    const LinkedLoop& loop = program_.loops[id];
    const ModuleFacts& module = loop.module->facts;
    const LoopCounts& counts = control_.loops[id];
    LoopProfile profile{.where = loop.module->locate(loop->place),
                        .ordinal = loop->ordinal,
                        .lastLine = loop->lastLine,
                        .function = module.functions[loop->function].name,
                        .canonical = loop->canonical,
                        .invocations = counts.invocations,
                        .iterations = counts.iterations,
                        .longestInvocation = counts.longestInvocation,
                        .instructions = counts.instructions,
                        .scalars = {loop->scalars.begin(), loop->scalars.end()}};
    profile.proof.iterations = counts.provedIterations;
    if (const auto& [kind, subject, place] = loop->hindrance;
        counts.provedIterations < counts.iterations)
      profile.proof.add(
          {0, kind, subject, place.file == kNone ? profile.where : loop.module->locate(place)});
    for (const ObstacleFacts& obstacle : loop->obstacles)
      profile.obstacles.insert(
          {obstacle.kind, obstacle.subject, loop.module->locate(obstacle.place)});
    if (counts.leftEarly &&
        std::ranges::count(loop->obstacles, ObstacleKind::EarlyExit, &ObstacleFacts::kind) == 0)
      profile.obstacles.insert({ObstacleKind::LeftAbruptly, {}, profile.where});
    if (counts.cutShort) profile.obstacles.insert({ObstacleKind::CutShort, {}, profile.where});

    for (CandidateId number = 0; number < loop->candidates.size(); ++number) {
      const CandidateFacts& candidate = loop->candidates[number];
      const ObjectFacts& object = module.objects[candidate.object];
      if (object.name.empty()) continue;
      const bool reducible = object.reducible || !candidate.summedParts.empty();
      const auto [entry, isNew] = profile.storage.try_emplace(
          object.name,
          NamedStorage{object.aggregate, reducible ? candidate.soleUpdate : Operator::None,
                       candidate.counter, candidate.induction, evidenceFor(id, number),
                       candidate.summedParts});
      // A clause could reach only one of two variables with the same name.
      if (isNew) continue;
      entry->second.evidence |= kOutOfReach;
      entry->second.summedParts = std::max(entry->second.summedParts, candidate.summedParts);
    }
    return profile;
  }

  [[nodiscard]] std::uint16_t evidenceFor(LoopId id, CandidateId number) const {
    const LinkedLoop& loop = program_.loops[id];
    const CandidateFacts& candidate = loop->candidates[number];
    const ObjectId object = loop.module->objects[candidate.object];
    std::uint16_t evidence = program_.evidence[loop.firstCandidate + number];
    // Once no clause can help, shards stop watching, each at a time of its own.
    if (program_.isSettled(loop.firstCandidate + number))
      evidence = (evidence & (kThroughPointer | kCarriesFlow | kOutOfReach)) | kEarlierValueRead;
    if (!candidate.alwaysAssigned) evidence |= kMaySkipWrites;
    if (candidate.namedByCallee || namedByCallee_.contains(loop.firstCandidate + number) ||
        ((evidence & kThroughPointer) != 0 && mayArriveFromOutside(id, object)) ||
        ((evidence & kPointerAfterLoop) != 0 && program_.mayLeavePointer(id, candidate)))
      evidence |= kOutOfReach;

    const auto& declarations = program_.objects[object];
    const bool kept =
        std::ranges::any_of(declarations, [](const auto& facts) { return !facts->keptIn.empty(); });
    const bool visible = kept || declarations.front()->storage == Storage::Global;
    if ((kept && control_.ranUnknownCode && !candidate.lentToWriters) ||
        (visible && conditions_.concurrent) ||
        (declarations.front()->storage != Storage::Register && !conditions_.complete))
      evidence |= kUnseenReaders;
    return evidence | evidenceOfDeclarations(object, evidence);
  }

  /// What the variable's type and definition add to the evidence of the run.
  [[nodiscard]] std::uint16_t evidenceOfDeclarations(ObjectId object, std::uint16_t seen) const {
    const auto& declarations = program_.objects[object];
    Copying copying = Copying::Any;
    bool defined = false;
    bool escapes = false;
    for (const Linked<ObjectFacts>& declared : declarations) {
      copying = std::max(copying, declared->copying);
      defined |= declared->defined;
      escapes |= !declared->keptIn.empty() || !declared->lentIn.empty();
    }
    // Pointers to a global are recognised only once its module has announced it, in that thread.
    const bool global = declarations.front()->storage == Storage::Global;
    std::uint16_t evidence = global && escapes && conditions_.concurrent ? kThroughPointer : 0;
    if (std::ranges::any_of(declarations, [](const auto& facts) { return facts->large; }))
      evidence |= kLarge;
    if (global && !defined) evidence |= kOutOfReach;
    if (copying == Copying::OnlyIn) evidence |= kReadsInput;
    if (copying == Copying::None || (copying == Copying::OnlyIn && (seen & kFinalValueRead) != 0))
      evidence |= kOutOfReach;
    return evidence;
  }

  /// Whether a pointer to the object that the loop uses may come from anywhere but its name there.
  [[nodiscard]] bool mayArriveFromOutside(LoopId id, ObjectId object) const {
    const LinkedLoop& loop = program_.loops[id];
    if (control_.recursiveFunctions.contains(loop.module->firstFunction + loop->function))
      return true;
    const bool takesPointers = loop.module->facts.functions[loop->function].takesPointers;
    return std::ranges::any_of(program_.objects[object], [&](const Linked<ObjectFacts>& declared) {
      const auto outside = [&](Index place) {
        return declared.module != loop.module ||
               !loop.module->encloses(id - loop.module->firstLoop, place);
      };
      return std::ranges::any_of(declared->keptIn, outside) ||
             (declared->storage == Storage::Global && takesPointers &&
              std::ranges::any_of(declared->lentIn, outside));
    });
  }

  void addObstacles() {
    for (const auto& [loop, id, borrowedSite] : control_.obstacles) {
      const Linked<ObstacleFacts>& obstacle = program_.obstacles[id];
      if (obstacle->kind == ObstacleKind::Synchronises && !conditions_.concurrent) continue;
      LoopProfile& profile = loops_.at(loop);
      Location where = obstacle.module->locate(obstacle->place);
      if (where.file.empty()) where = locate(program_.sites[borrowedSite]);
      profile.obstacles.insert(
          {obstacle->kind, obstacle->subject, where.file.empty() ? profile.where : where});
      if (obstacle->kind == ObstacleKind::LeftAbruptly)
        profile.obstacles.erase({ObstacleKind::CutShort, {}, profile.where});
    }
    for (const Index id : control_.obstaclesToAll) {
      const Linked<ObstacleFacts>& obstacle = program_.obstacles[id];
      const Location where = obstacle.module->locate(obstacle->place);
      for (auto& [loop, profile] : loops_)
        profile.obstacles.insert(
            {obstacle->kind, obstacle->subject, where.file.empty() ? profile.where : where});
    }
    for (const LoopId id : control_.exposedErrno)
      if (const auto loop = loops_.find(id); loop != loops_.end())
        loop->second.obstacles.insert({ObstacleKind::ThreadLocal, "errno", loop->second.where});
    for (const std::uint64_t pair : data_.writtenBounds) {
      const Linked<SiteFacts>& site = program_.sites[lowOf(pair)];
      if (const auto loop = loops_.find(highOf(pair)); loop != loops_.end())
        loop->second.obstacles.insert({ObstacleKind::BoundWritten, site->variable, locate(site)});
    }
  }

  static DependenceKey inAnyStorage(DependenceKey key) {
    key.candidate = kNone;
    return key;
  }

  /// The names of the variables that each dependence runs through; empty for all other storage.
  [[nodiscard]] std::map<DependenceKey, std::set<std::string>> storageOfDependences() const {
    std::map<DependenceKey, std::set<std::string>> names;
    for (const DependenceKey& key : program_.dependences) {
      const LinkedLoop& loop = program_.loops[key.loop];
      const Index object = key.candidate == kNone
                               ? kNone
                               : loop->candidates[key.candidate - loop.firstCandidate].object;
      names[inAnyStorage(key)].insert(object == kNone ? ""
                                                      : loop.module->facts.objects[object].name);
    }
    return names;
  }

  /// Each link becomes an entry for each storage, and `normalise` joins those of one dependence.
  void addDependences() {
    const auto storage = storageOfDependences();
    UpdateGroups groups(program_, data_);
    std::vector<std::uint64_t> uncounted = data_.hits;
    // Each shard has a witness of its own for a WAR. The earliest is the same for any sharding.
    std::vector<Stamp> earliest(data_.hits.size(), kForever);
    for (const Link& link : data_.links)
      earliest[link.dependence] = std::min(earliest[link.dependence], link.witnessed);
    for (const Link& link : data_.links) {
      const bool stands = link.witnessed == earliest[link.dependence];
      const DependenceKey& key = program_.dependences[link.dependence];
      const Linked<SiteFacts>& source = program_.sites[link.source];
      const Linked<SiteFacts>& sink = program_.sites[link.sink];
      LoopProfile& profile = loops_.at(key.loop);
      const auto place = [&](const Linked<SiteFacts>& site) {
        return site->place.file == kNone ? profile.where : locate(site);
      };
      ObservedDependence dependence{
          .kind = key.kind,
          .variable = key.variable,
          .source = place(source),
          .sink = place(sink),
          .sourceHolder = holderOf(source),
          .sinkHolder = holderOf(sink),
          .iterations = std::exchange(uncounted[link.dependence], 0),
          .minDistance = stands ? link.minDistance : ~0U,
          .maxDistance = key.kind == DependenceKind::War ? link.minDistance : link.maxDistance,
          .overwritesInput = link.overwritesInput};
      addUpdates(dependence,
                 groups.pureGroup(key.kind == DependenceKind::War ? link.sink : link.source,
                                  link.sink, key.loop),
                 key.loop);
      for (const std::string& name : storage.at(inAnyStorage(key))) {
        dependence.storage = name;
        profile.dependences.push_back(dependence);
        dependence.iterations = 0;
      }
    }
  }

  void addUpdates(ObservedDependence& dependence, std::span<const SiteId> group, LoopId id) const {
    const LinkedLoop& loop = program_.loops[id];
    dependence.fixedAddress = !group.empty();
    for (const SiteId member : group) {
      const Linked<SiteFacts>& site = program_.sites[member];
      const bool own =
          site.module == loop.module && site->function == loop->function && !site->inlined;
      if (own && (site->place.line < loop->place.line || site->place.line > loop->lastLine))
        continue;
      // The condition may be what runs the update, and no pragma keeps how often that is evaluated.
      if ((loop->testCalls && !own) || comparesAgainstType(site)) {
        dependence.update = Operator::None;
        return;
      }
      dependence.update = site->update;
      dependence.updates.insert(locate(site));
      dependence.fixedAddress &= own && site->fixedIn != kNone &&
                                 loop.module->encloses(site->fixedIn, id - loop.module->firstLoop);
    }
  }

  /// A clause would order the values as the variable's definition does, wherever that is.
  [[nodiscard]] bool comparesAgainstType(const Linked<SiteFacts>& site) const {
    return site->order != Signedness::None && site->object != kNone &&
           std::ranges::any_of(program_.objects[site.module->objects[site->object]],
                               [&](const Linked<ObjectFacts>& declared) {
                                 return declared->signedness != Signedness::None &&
                                        declared->signedness != site->order;
                               });
  }

  void addLines(const LinkedModule& module, const EventTable& events) {
    const ModuleFacts& facts = module.facts;
    std::vector<bool> ran(facts.lines.size());
    for (std::size_t event = 0; event < facts.events.size(); ++event)
      if (events.hasRun(module.firstEvent + event))
        for (const Index line : facts.events[event].lines) ran[line] = true;
    for (std::size_t line = 0; line < facts.lines.size(); ++line) {
      for (Index loop = facts.lines[line].loop; loop != kNone; loop = facts.loops[loop].parent) {
        const auto found = loops_.find(module.firstLoop + loop);
        if (found == loops_.end()) continue;
        found->second.lines.insert(facts.lines[line].line);
        if (ran[line]) found->second.linesRun.insert(facts.lines[line].line);
      }
    }
  }

  const Program& program_;
  const ControlObservations& control_;
  const DataObservations& data_;
  RunConditions conditions_;
  std::unordered_set<CandidateId> namedByCallee_;
  std::map<LoopId, LoopProfile> loops_;
};

} // namespace

Profile buildProfile(const Program& program, const EventTable& events,
                     const ControlObservations& control, const DataObservations& data,
                     RunConditions conditions) {
  return ProfileBuilder(program, control, data, conditions).build(events);
}

} // namespace dp
