#include "cli/simulation_output.h"

#include <nlohmann/json.hpp>

namespace dp::cli {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson nodeJson(const Location& at) {
  return {{"file", shownPath(at.file)}, {"line", at.line}, {"column", at.column}};
}

OrderedJson graphJson(const std::optional<GraphResult>& graph) {
  if (!graph) return nullptr;
  OrderedJson edges = OrderedJson::array();
  for (const DdgEdge& edge : graph->edges)
    edges.push_back({{"kind", nameOf(edge.kind)},
                     {"source", nodeJson(edge.source)},
                     {"sink", nodeJson(edge.sink)}});
  return {{"segments", graph->segments}, {"edges", std::move(edges)}};
}

OrderedJson speedUpsJson(const Simulation& result) {
  OrderedJson all = OrderedJson::array();
  for (const Prediction& prediction : result.loop.speculation.predictions) {
    const auto orNull = [](double speedUp) {
      return speedUp == 0 ? OrderedJson() : OrderedJson(speedUp);
    };
    const auto helix = [&](const std::optional<GraphResult>& graph) {
      return orNull(graph ? graph->speedUps[all.size()] : 0);
    };
    all.push_back({{"cores", prediction.cores},
                   {"helix_compile_time", helix(result.compileTime)},
                   {"helix_oracle", helix(result.oracle)},
                   {"doall", orNull(prediction.doall)},
                   {"doacross", orNull(prediction.doacross)},
                   {"tls", orNull(prediction.tls)},
                   {"hybrid", orNull(prediction.hybrid)},
                   {"limit", prediction.limit},
                   {"loop", prediction.loop},
                   {"program", prediction.program}});
  }
  return all;
}

OrderedJson simulationJson(const Simulation& result) {
  const LoopFinding& loop = result.loop;
  const Speculation& speculation = loop.speculation;
  OrderedJson dependences = OrderedJson::array();
  for (const Dependence& dependence : loop.dependences)
    dependences.push_back({{"kind", nameOf(dependence.kind)},
                           {"variable", dependence.variable},
                           {"source", nodeJson(dependence.source)},
                           {"sink", nodeJson(dependence.sink)},
                           {"frequency", dependence.frequency},
                           {"rhythm", nameOf(dependence.behaviour.rhythm)},
                           {"distances", dependence.behaviour.distances},
                           {"handling", nameOf(dependence.behaviour.handling)},
                           {"abort_rate", dependence.behaviour.abortRate}});
  const OrderedJson trace{{"references", result.accesses},
                          {"bytes", result.traceBytes},
                          {"raw_bytes", result.rawBytes},
                          {"share", result.tracedShare}};
  OrderedJson json = nodeJson(loop.where);
  json.update({{"function", loop.function},
               {"verdict", nameOf(loop.verdict)},
               {"coverage", loop.coverage},
               {"iterations", loop.iterations},
               {"strategy", nameOf(speculation.strategy)},
               {"candidate", speculation.candidate},
               {"abort_rate", speculation.abortRate},
               {"overflow_rate", speculation.overflowRate},
               {"conflict_rate", speculation.conflictRate},
               {"control_speculation", speculation.controlSpeculation},
               {"irrevocable", speculation.irrevocable},
               {"windows", speculation.windows},
               {"speed_ups", speedUpsJson(result)},
               {"dependences", std::move(dependences)},
               {"trace", result.oracle ? trace : OrderedJson()},
               {"accuracy", result.compileTime ? OrderedJson(result.accuracy()) : OrderedJson()},
               {"compile_time", graphJson(result.compileTime)},
               {"oracle", graphJson(result.oracle)}});
  return json;
}

} // namespace

std::string simulationsAsJson(std::span<const Simulation> loops, const Machine& machine) {
  OrderedJson json{{"format", 1},
                   {"machine", machine.name},
                   {"cores", machine.cores},
                   {"loops", OrderedJson::array()}};
  for (const Simulation& result : loops) json["loops"].push_back(simulationJson(result));
  return json.dump(1, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

} // namespace dp::cli
