#include "reports/json_regions.h"

#include "reports/advice.h"
#include "reports/region_words.h"

namespace dp {
namespace {

Json unitJson(const Unit& unit) {
  return {{"kind", nameOf(unit.kind)},
          {"lines", unit.lines},
          {"callee", textOrNull(unit.callee)},
          {"title", unitTitle(unit)},
          {"share", unit.share},
          {"heavy", unit.heavy},
          {"critical", unit.critical},
          {"barrier", textOrNull(unit.barrier)}};
}

Json edgeJson(const UnitEdge& edge) {
  return {{"from", edge.from},
          {"to", edge.to},
          {"kind", nameOf(edge.kind)},
          {"carried", edge.carried},
          {"variables", edge.variables}};
}

Json renamingJson(const Renaming& renaming) {
  return {{"variable", renaming.variable},
          {"kind", nameOf(renaming.kind)},
          {"from", renaming.from},
          {"to", renaming.to}};
}

Json recursionJson(const Recursion& recursion) {
  return {{"work", recursion.work},
          {"span", recursion.span},
          {"depth", recursion.depth},
          {"cut_off_depth", recursion.cutOffDepth}};
}

Json stagesJson(const Region& region) {
  return arrayOf(region.stages, [&](const std::vector<std::size_t>& stage) {
    return arrayOf(stage, [&](std::size_t index) -> Json {
      const Unit& unit = region.units[index];
      return {{"lines", unit.lines}, {"kind", nameOf(unit.kind)}, {"unit", index}};
    });
  });
}

Json regionHeading(const Region& region, std::size_t index, const RegionWords& words) {
  return {
      {"file", region.where.file},   {"line", region.where.line}, {"last_line", region.lastLine},
      {"function", region.function}, {"region", index},           {"coverage", region.coverage},
      {"title", words.title},        {"reason", words.reason},    {"steps", words.steps}};
}

Json pipelineStageJson(const PipelineStage& stage) {
  return {{"lines", stage.lines}, {"share", stage.share}, {"replicable", stage.replicable}};
}

Json opportunityJson(const Findings& findings, const Opportunity& opportunity) {
  const Advice advice = adviceFor(findings, opportunity);
  return {{"kind", nameOf(opportunity.kind)},
          {"file", advice.where.file},
          {"line", advice.where.line},
          {"function", advice.function},
          {"loop", concernsLoop(opportunity) ? Json(opportunity.subject) : Json()},
          {"region", concernsLoop(opportunity) ? Json() : Json(opportunity.subject)},
          {"effort", nameOf(opportunity.effort)},
          {"coverage", opportunity.coverage},
          {"speed_up", opportunity.speedUp},
          {"gain", opportunity.gain},
          {"program_speed_up", programSpeedUp(opportunity)},
          {"alternative_to", valueOrNull(opportunity.alternativeTo, std::identity())},
          {"title", advice.title},
          {"benefit", advice.gain},
          {"reason", advice.reason},
          {"steps", advice.steps},
          {"pragma", textOrNull(advice.pragma)},
          {"evidence", advice.evidence},
          {"caveats", advice.caveats}};
}

Json groupJson(const BlockerGroup& group) {
  return {{"name", group.name},
          {"is_struct", group.isStruct},
          {"variables", group.variables},
          {"remedy", nameOf(group.remedy)}};
}

Json remedyJson(const RemedyWords& remedy) {
  return {{"label", remedy.label}, {"advice", remedy.advice}, {"variables", remedy.variables}};
}

} // namespace

Json regionJson(const Findings& findings, std::size_t index) {
  const Region& region = findings.regions[index];
  Json json = regionHeading(region, index, describeTasks(region));
  json.update({{"loop_body", region.isLoopBody},
               {"activations", region.activations},
               {"self_parallelism", region.selfParallelism},
               {"speed_up", region.speedUp},
               {"trivial", region.trivial},
               {"private", region.privates},
               {"renamings", arrayOf(region.renamings, renamingJson)},
               {"recursion", valueOrNull(region.recursion, recursionJson)},
               {"stages", nullptr},
               {"units", nullptr},
               {"edges", nullptr}});
  // Filled in afterwards, because an ordered object copies its values whenever it grows.
  json["stages"] = stagesJson(region);
  json["units"] = arrayOf(region.units, unitJson);
  json["edges"] = arrayOf(region.edges, edgeJson);
  return json;
}

Json taskGroupsJson(const Findings& findings) {
  Json groups = Json::array();
  for (std::size_t index = 0; index < findings.regions.size(); ++index)
    if (findings.regions[index].isTaskGroup()) groups.push_back(regionJson(findings, index));
  return groups;
}

Json pipelineJson(const Findings& findings, std::size_t index) {
  const Region& region = findings.regions[index];
  return valueOrNull(region.pipeline, [&](const Pipeline& pipeline) {
    Json json = regionHeading(region, index, describePipeline(region, pipeline));
    json.update({{"speed_up", pipeline.speedUp},
                 {"stages", arrayOf(pipeline.stages, pipelineStageJson)},
                 {"buffers", pipeline.buffers}});
    return json;
  });
}

Json pipelinesJson(const Findings& findings) {
  Json pipelines = Json::array();
  for (std::size_t index = 0; index < findings.regions.size(); ++index)
    if (findings.regions[index].pipeline) pipelines.push_back(pipelineJson(findings, index));
  return pipelines;
}

Json rankingJson(const Findings& findings) {
  const Ranking& ranking = findings.ranking;
  return {{"cores", ranking.cores},
          {"program", arrayOf(ranking.program,
                              [](const ProgramSpeedUp& point) -> Json {
                                return {{"cores", point.cores}, {"speed_up", point.speedUp}};
                              })},
          {"opportunities", arrayOf(ranking.opportunities, [&](const Opportunity& opportunity) {
             return opportunityJson(findings, opportunity);
           })}};
}

Json nearMissesJson(const Findings& findings) {
  return arrayOf(findings.nearMisses, [&](const NearMiss& miss) -> Json {
    const LoopFinding& loop = findings.loops[miss.loop];
    return {{"file", loop.where.file},
            {"line", loop.where.line},
            {"function", loop.function},
            {"loop", miss.loop},
            {"coverage", loop.coverage},
            {"effort", nameOf(miss.effort)},
            {"groups", arrayOf(miss.groups, groupJson)},
            {"remedies", arrayOf(remediesFor(miss), remedyJson)}};
  });
}

Json nestJson(const Findings& findings) {
  std::map<Location, std::size_t> loops;
  for (std::size_t index = 0; index < findings.loops.size(); ++index)
    loops.emplace(findings.loops[index].where, index);
  std::map<Location, const Region*> regions;
  for (const Region& region : findings.regions)
    if (!region.isLoopBody)
      regions.emplace(Location{region.where.file, region.where.line}, &region);

  Json nodes = Json::array();
  std::map<Location, std::size_t> positions;
  const auto nodeAt = [&](const Location& where) {
    const auto [position, isNew] = positions.try_emplace(where, nodes.size());
    if (!isNew) return position->second;
    Json& node = nodes.emplace_back(locationJson(where));
    node.update({{"function", ""},
                 {"loop", nullptr},
                 {"instructions", where.file.empty() ? findings.instructions : 0},
                 {"inside", Json::array()}});
    if (const auto loop = loops.find(where); loop != loops.end())
      node.update({{"function", findings.loops[loop->second].function},
                   {"loop", loop->second},
                   {"instructions", findings.loops[loop->second].instructions}});
    else if (const auto region = regions.find(where); region != regions.end())
      node.update(
          {{"function", region->second->function}, {"instructions", region->second->instructions}});
    return position->second;
  };
  nodeAt({});
  for (const Nesting& nesting : findings.nest) {
    const std::size_t outer = nodeAt(nesting.outer.file.empty() ? Location() : nesting.outer);
    const std::size_t inner = nodeAt(nesting.inner);
    nodes[outer]["inside"].push_back({{"node", inner}, {"instructions", nesting.instructions}});
  }
  return nodes;
}

} // namespace dp
