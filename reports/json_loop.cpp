#include "reports/explanation.h"
#include "reports/json_report.h"
#include "reports/sketch.h"
#include "reports/speculation_words.h"

#include <fmt/format.h>

#include <cmath>

namespace dp {
namespace {

/// For figures that are estimates, and so many that their digits would be most of the report.
double rounded(double value) { return std::round(value * 1e4) / 1e4; }

Json runVerdictJson(const VerdictOfRun& own) {
  return {{"run", own.run}, {"verdict", nameOf(own.verdict)}};
}

Json privateJson(const PrivateVariable& entry) {
  return {{"variable", entry.variable}, {"clause", nameOf(entry.clause)}};
}

Json reductionJson(const Reduction& reduction) {
  return {{"variable", reduction.variable},
          {"operator", nameOf(reduction.op)},
          {"updates", arrayOf(reduction.updates, locationJson)}};
}

Json dependenceJson(const Dependence& dependence) {
  const DependenceBehaviour& behaviour = dependence.behaviour;
  return objectOf({{"kind", nameOf(dependence.kind)},
                   {"variable", dependence.variable},
                   {"source", locationJson(dependence.source)},
                   {"sink", locationJson(dependence.sink)},
                   {"frequency", dependence.frequency},
                   {"min_distance", dependence.minDistance},
                   {"max_distance", dependence.maxDistance},
                   {"lowest_frequency", behaviour.lowestFrequency},
                   {"highest_frequency", behaviour.highestFrequency},
                   {"rhythm", nameOf(behaviour.rhythm)},
                   {"mean_burst", rounded(behaviour.meanBurst)},
                   {"phases", arrayOf(behaviour.phases, rounded)},
                   {"distances", arrayOf(behaviour.distances, rounded)},
                   {"handling", nameOf(behaviour.handling)},
                   {"abort_rate", behaviour.abortRate}});
}

Json predictionJson(const Prediction& prediction) {
  return {{"cores", prediction.cores},
          {"doall", rounded(prediction.doall)},
          {"doacross", rounded(prediction.doacross)},
          {"tls", rounded(prediction.tls)},
          {"hybrid", rounded(prediction.hybrid)},
          {"limit", rounded(prediction.limit)},
          {"loop", rounded(prediction.loop)},
          {"program", rounded(prediction.program)}};
}

Json machineJson(const MachinePrediction& other) {
  return {{"machine", other.machine},
          {"strategy", nameOf(other.strategy)},
          {"predictions", arrayOf(other.predictions, predictionJson)}};
}

Json graphsJson(const Speculation& speculation) {
  return valueOrNull(speculation.graphs, [&](const GraphComparison& graphs) -> Json {
    Ddg all;
    std::ranges::set_union(graphs.oracle, graphs.compileTime, std::back_inserter(all));
    const auto edge = [&](const DdgEdge& each) -> Json {
      return {{"kind", nameOf(each.kind)},
              {"source", locationJson(each.source)},
              {"sink", locationJson(each.sink)},
              {"oracle", std::ranges::binary_search(graphs.oracle, each)},
              {"compile_time", std::ranges::binary_search(graphs.compileTime, each)}};
    };
    return {{"reason", describeGraphs(speculation, graphs)},
            {"oracle_speed_ups", graphs.oracleSpeedUps},
            {"compile_time_speed_ups", graphs.compileTimeSpeedUps},
            {"edges", arrayOf(all, edge)}};
  });
}

Json speculationJson(const Speculation& speculation, const Explanation& words) {
  return objectOf(
      {{"candidate", speculation.candidate},
       {"strategy", nameOf(speculation.strategy)},
       {"machine", speculation.machine},
       {"cores", speculation.cores},
       {"speed_up", speculation.speedUp},
       {"program_speed_up", speculation.programSpeedUp},
       {"abort_rate", speculation.abortRate},
       {"overflow_rate", speculation.overflowRate},
       {"conflict_rate", speculation.conflictRate},
       {"constant_share", speculation.constantShare},
       {"control_speculation", speculation.controlSpeculation},
       {"irrevocable", speculation.irrevocable},
       {"windows", speculation.windows},
       {"sampled_iterations", speculation.sampledIterations},
       {"predictions", arrayOf(speculation.predictions, predictionJson)},
       {"other_machines", arrayOf(speculation.otherMachines, machineJson)},
       {"graphs", graphsJson(speculation)},
       {"advice", words.speculation},
       {"caveat", speculation.predictions.empty() ? Json() : Json(modelCaveat(speculation))}});
}

Json proofJson(const LoopProof& proof, const Explanation& words) {
  return {{"iterations", proof.iterations},
          {"hindrance", textOrNull(nameOf(proof.hindrance))},
          {"subject", proof.subject},
          {"where", proof.where.file.empty() ? Json() : locationJson(proof.where)},
          {"reason", textOrNull(words.whyUnproved)}};
}

Json suggestionJson(const Suggestion& suggestion) {
  return {{"pragma", suggestion.pragma}, {"rewrites", suggestion.rewrites}};
}

/// The loop's `blockers`, and the `dependences` that they index.
std::pair<Json, Json> blockersJson(const LoopFinding& loop, const std::vector<Blocker>& blockers,
                                   std::size_t most) {
  const auto listedOf = [most](const Blocker& blocker) {
    return std::span(blocker.dependences).first(std::min(blocker.dependences.size(), most));
  };
  std::map<std::size_t, std::size_t> positions;
  for (const Blocker& blocker : blockers)
    for (const std::size_t index : listedOf(blocker)) positions[index];
  Json dependences = Json::array();
  for (auto& [index, position] : positions) {
    position = dependences.size();
    dependences.push_back(dependenceJson(loop.dependences[index]));
  }
  const auto convert = [&](const Blocker& blocker) {
    return objectOf(
        {{"cause", blocker.cause->name},
         {"subject", blocker.subject},
         {"label", blocker.label},
         {"sentence", blocker.sentence},
         {"count", blocker.dependences.size() + blocker.places.size()},
         {"dependences", arrayOf(listedOf(blocker), [&](auto index) { return positions[index]; })},
         {"places", arrayOf(blocker.places, locationJson)}});
  };
  return {arrayOf(blockers, convert), std::move(dependences)};
}

} // namespace

Json loopJson(const Findings& findings, const LoopFinding& loop, SourceLines& sources,
              std::size_t mostOfEachVariable) {
  const Explanation words = explain(findings, loop);
  auto [blockers, dependences] = blockersJson(loop, words.blockers, mostOfEachVariable);
  return objectOf({{"file", loop.where.file},
                   {"line", loop.where.line},
                   {"column", loop.where.column},
                   {"last_line", loop.lastLine},
                   {"function", loop.function},
                   {"sketch", sketchOf(loop, sources)},
                   {"verdict", nameOf(loop.verdict)},
                   {"proved", loop.proved},
                   {"proof", proofJson(loop.proof, words)},
                   {"invocations", loop.invocations},
                   {"iterations", loop.iterations},
                   {"coverage", loop.coverage},
                   {"effort", nameOf(loop.effort)},
                   {"self_parallelism", loop.selfParallelism},
                   {"stability", nameOf(loop.stability)},
                   {"verdicts_of_runs", arrayOf(loop.verdictsOfRuns, runVerdictJson)},
                   {"private", arrayOf(loop.privates, privateJson)},
                   {"reductions", arrayOf(loop.reductions, reductionJson)},
                   {"dependences", std::move(dependences)},
                   {"speculation", speculationJson(loop.speculation, words)},
                   {"lines_never_run", loop.linesNeverRun},
                   {"evidence", words.evidence},
                   {"headline", words.headline},
                   {"reason", words.reason},
                   {"benefit", textOrNull(words.gain)},
                   {"caveats", words.caveats},
                   {"blockers", std::move(blockers)},
                   {"suggestion", valueOrNull(words.suggestion, suggestionJson)}});
}

} // namespace dp
