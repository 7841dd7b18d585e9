#include "speculation/simulation.h"

#include "parallel-analysis/loop_rules.h"
#include "speculation/assessment.h"
#include "speculation/loop_model.h"
#include "speculation/oracle.h"
#include "speculation/trace_replay.h"

namespace dp {
namespace {

GraphResult runHelix(Ddg edges, const Replay& replay, const LoopFinding& loop, Machine machine) {
  std::vector ends(replay.registerFlows.begin(), replay.registerFlows.end());
  for (const DdgEdge& edge : edges) {
    const auto source = replay.endpointOf(edge.source, edge.kind != DependenceKind::War);
    const auto sink = replay.endpointOf(edge.sink, edge.kind != DependenceKind::Raw);
    // An end that never ran has no known place, but the other must still wait and signal.
    if (source || sink) ends.emplace_back(source ? *source : *sink, sink ? *sink : *source);
  }
  const Workload workload(replay.sample, std::vector(loop.dependences.size(), false));
  const std::vector<Segment> segments = formSegments(workload, replay.endpoints, ends);
  const Policy policy{.segments = segments, .exitOffset = exitOffsetOf(replay.sample, loop)};
  GraphResult result{std::move(edges), segments.size()};
  for (const Prediction& prediction : loop.speculation.predictions) {
    machine.cores = prediction.cores;
    result.speedUps.push_back(
        speedUpOf(loop, runInOrder(workload, policy, machine).time / workload.work(), machine));
  }
  return result;
}

/// The statistics are those of the run, and the timing that of the trace.
void predictFrom(const Replay& replay, const Machine& machine, LoopFinding& loop) {
  LoopModel model(loop);
  model.add(replay.sample, eachAsItself(loop));
  model.predict(machine, loop.speculation, loop.dependences);
  loop.speculation.windows = replay.sample.windows;
  loop.speculation.sampledIterations = std::min(replay.sample.iterations.size(), loop.iterations);
}

} // namespace

std::size_t Simulation::confirmedEdges() const {
  return std::ranges::count_if(compileTime->edges, [&](const DdgEdge& edge) {
    return std::ranges::binary_search(oracle->edges, edge);
  });
}

double Simulation::accuracy() const {
  const std::size_t edges = compileTime->edges.size();
  return edges == 0 ? 1 : static_cast<double>(confirmedEdges()) / static_cast<double>(edges);
}

Simulation simulateTrace(const LoopTrace& trace, const std::optional<Ddg>& compileTime,
                         const Machine& machine) {
  const Run run = decodeRun(trace.run);
  Simulation result{judgeLoops(run.profile).at(0)};
  LoopFinding& loop = result.loop;
  assessSpeculation([&](const auto& visit) { visit(run); }, run.profile, {&loop, 1}, machine);
  const Replay replay = replayTrace(trace, loop);
  if (canBeModelled(loop)) predictFrom(replay, machine, loop);

  for (const TracedInstruction& instruction : trace.instructions)
    for (const Strided& entry : instruction.addresses.entries())
      result.accesses += instruction.inRegister ? 0 : entry.count;
  result.rawBytes = trace.rawBytes;
  if (trace.truncated)
    result.tracedShare = std::min(1.0, static_cast<double>(replay.sample.instructions) /
                                           static_cast<double>(loop.instructions));
  result.oracle = runHelix(oracleDdg(trace), replay, loop, machine);
  if (compileTime) result.compileTime = runHelix(*compileTime, replay, loop, machine);
  return result;
}

} // namespace dp
