#include "parallel-analysis/region_builder.h"

#include <algorithm>
#include <ranges>

namespace dp {
namespace {

/// Empty if the obstacle is no reason for a statement to stay in its place.
std::string barrierFor(const ObstacleFacts& obstacle, bool concurrent) {
  switch (obstacle.kind) {
  case ObstacleKind::UnknownCall: return "the effects of " + obstacle.subject + " are not known";
  case ObstacleKind::ThreadLocal: return "it uses " + obstacle.subject + ", which is thread-local";
  case ObstacleKind::Synchronises: return concurrent ? "it synchronises with other threads" : "";
  default: return ""; // Hidden state shows as dependences, and an abrupt end by itself.
  }
}

/// Each shard has left out some of these, depending on what it knew. See kLongStatement.
void dropImpliedAntiDependences(RegionProfile& region) {
  Ancestors ancestors(region.statements.size());
  std::map<std::pair<std::uint32_t, std::string>, std::vector<std::uint32_t>> readers;
  const auto isAnti = [](const StatementEdge& edge) {
    return edge.kind == DependenceKind::War && !edge.carried && !edge.scalar;
  };
  for (const StatementEdge& edge : region.edges) {
    if (edge.kind == DependenceKind::Raw && !edge.carried) addPath(ancestors, edge.from, edge.to);
    if (isAnti(edge)) readers[{edge.to, edge.variable}].push_back(edge.from);
  }
  std::erase_if(region.edges, [&](const StatementEdge& edge) {
    const auto waits = [&](std::uint32_t at) { return ancestors[at][edge.from]; };
    const auto isLong = [](const StatementExtremes& runs) {
      return runs.longest >= kLongStatement;
    };
    return isAnti(edge) &&
           std::ranges::any_of(region.counts.statements[edge.from].byLevel, isLong) &&
           (waits(edge.to) || std::ranges::any_of(readers[{edge.to, edge.variable}], waits));
  });
}

class RegionBuilder {
public:
  RegionBuilder(const Program& program, const ControlObservations& control)
      : program_(program), control_(control) {
    for (RegionId id = 0; id < control.regions.size(); ++id) {
      const RegionCounts& counts = control.regions[id];
      if (!counts.abandoned && counts.byLevel.empty()) continue;
      const LinkedRegion& region = program.regions[id];
      regions_[id] = {placeOf(id),
                      region.module->facts.functions[region->function].name,
                      region->isLoopBody(),
                      region->isLoopBody() ? program.loops[region.loop]->ordinal : 0,
                      region->statements,
                      counts,
                      {region->edges.begin(), region->edges.end()}};
      // A proved nest runs its regions unseen.
      regions_[id].counts.abandoned |=
          region.loop < control.loops.size() && control.loops[region.loop].provedIterations > 0;
      if (region->isLoopBody() && !regions_[id].counts.abandoned) bodies_[region.loop] = id;
    }
  }

  void addBarriers(bool concurrent) {
    for (const auto& [region, statement, obstacle] : control_.statementObstacles) {
      StatementCounts& counts = regions_.at(region).counts.statements[statement];
      if (obstacle == kFrees) {
        counts.frees = true;
        continue;
      }
      std::string reason = obstacle == kLeftAbruptly
                               ? "an exception, a jump or the program's end was seen to leave it"
                               : barrierFor(*program_.obstacles[obstacle].facts, concurrent);
      if (!reason.empty()) counts.barriers.insert(std::move(reason));
    }
  }

  void addLinks(const DataObservations& data) {
    for (const StatementLink& link : data.statementLinks) {
      const LinkedRegion& region = program_.regions[link.region];
      regions_.at(link.region)
          .edges.insert({link.from, link.to, link.kind, false, false,
                         program_.variableName(program_.sites[link.sink], *region.module,
                                               region->function, link.object)});
    }
    for (const Link& link : data.links) addCarried(link);
  }

  void handOver(Profile& profile) {
    addNest(profile.nest);
    for (auto& [id, region] : regions_) {
      if (!region.counts.abandoned) dropImpliedAntiDependences(region);
      profile.regions.push_back(std::move(region));
    }
  }

private:
  [[nodiscard]] Location placeOf(RegionId id) const {
    const LinkedRegion& region = program_.regions[id];
    return region.module->locate(region->isLoopBody()
                                     ? program_.loops[region.loop]->place
                                     : Place{region->file, region->statements.front().firstLine});
  }

  /// The statements of a loop's body that hold the site, or in which its function ran. To know
  /// which of several it was would take a history of every iteration.
  [[nodiscard]] std::vector<std::uint32_t> statementsReaching(SiteId id, RegionId body) const {
    const LinkedRegion& region = program_.regions[body];
    const Linked<SiteFacts>& site = program_.sites[id];
    const bool own = site.module == region.module && site->function == region->function;
    std::vector<std::uint32_t> found;
    const auto all = std::views::iota(0U, static_cast<std::uint32_t>(region->statements.size()));
    std::ranges::copy_if(all, std::back_inserter(found), [&](std::uint32_t at) {
      const StatementFacts& statement = region->statements[at];
      return (own && statement.firstLine <= site->ownLine && site->ownLine <= statement.lastLine) ||
             control_.statementCallees.contains(
                 {body, at, site.module->firstFunction + site->function});
    });
    if (found.empty()) found.assign(all.begin(), all.end());
    return found;
  }

  void addCarried(const Link& link) {
    const DependenceKey& key = program_.dependences[link.dependence];
    const auto body = bodies_.find(key.loop);
    if (body == bodies_.end()) return;
    for (const std::uint32_t from : statementsReaching(link.source, body->second))
      for (const std::uint32_t to : statementsReaching(link.sink, body->second))
        regions_.at(body->second).edges.insert({from, to, key.kind, true, false, key.variable});
  }

  /// The inner loops of a proved nest may be counted without being run.
  [[nodiscard]] std::unordered_map<std::uint64_t, std::uint64_t> nestWithProvedLoops() const {
    auto links = control_.nest;
    std::unordered_map<ScopeId, std::uint64_t> linked;
    for (const auto& [pair, instructions] : links) linked[lowOf(pair)] += instructions;
    for (LoopId id = 0; id < control_.loops.size(); ++id) {
      const LinkedLoop& loop = program_.loops[id];
      const std::uint64_t all = control_.loops[id].instructions;
      if (const std::uint64_t seen = linked[scopeOfLoop(id)]; loop->parent != kNone && all > seen)
        links[pairOf(scopeOfLoop(loop.module->firstLoop + loop->parent), scopeOfLoop(id))] +=
            all - seen;
    }
    return links;
  }

  /// What ran in an abandoned region goes to the place where that region mostly ran.
  void addNest(std::vector<Nesting>& nest) const {
    const auto isAbandoned = [&](ScopeId scope) {
      return isRegionScope(scope) && regions_.at(idOfScope(scope)).counts.abandoned;
    };
    const auto links = nestWithProvedLoops();
    std::map<ScopeId, std::pair<std::uint64_t, ScopeId>> usualParent;
    for (const auto& [pair, instructions] : links)
      usualParent[lowOf(pair)] = std::max(usualParent[lowOf(pair)], {instructions, highOf(pair)});
    const auto locate = [&](ScopeId scope) {
      for (std::size_t steps = usualParent.size(); isAbandoned(scope); --steps)
        scope = steps == 0 ? kProgramScope : usualParent[scope].second;
      if (scope == kProgramScope) return Location{};
      if (isRegionScope(scope)) return placeOf(idOfScope(scope));
      const LinkedLoop& loop = program_.loops[idOfScope(scope)];
      return loop.module->locate(loop->place);
    };
    for (const auto& [pair, instructions] : links) {
      if (isAbandoned(lowOf(pair))) continue;
      Nesting link{locate(highOf(pair)), locate(lowOf(pair)), instructions};
      if (link.outer != link.inner) nest.push_back(std::move(link));
    }
  }

  const Program& program_;
  const ControlObservations& control_;
  std::map<RegionId, RegionProfile> regions_;
  std::unordered_map<LoopId, RegionId> bodies_;
};

} // namespace

void addRegions(Profile& profile, const Program& program, const ControlObservations& control,
                const DataObservations& data, bool concurrent) {
  RegionBuilder builder(program, control);
  builder.addBarriers(concurrent);
  builder.addLinks(data);
  builder.handOver(profile);
}

} // namespace dp
