// With the edges that the loop carries, the statements on a cycle must stay together, and see the
// iterations in order. Between such components, iterations can be handed on down a pipeline.
#include "parallel-analysis/pipeline_rules.h"

#include "model/loop_sample.h"

#include <algorithm>

namespace dp {
namespace {

/// Passing an item through a queue, on both sides.
constexpr double kHandOverInstructions = 200;

struct Component {
  PipelineStage stage;
  bool isGlue = true; ///< It holds no call and no loop, and so is not worth a stage.
};

bool hasDependence(const LoopFinding& loop, DependenceKind kind, std::string_view variable) {
  return std::ranges::any_of(loop.dependences, [&](const Dependence& dependence) {
    return dependence.kind == kind && dependence.variable == variable;
  });
}

/// Storage that is written again but never read back holds results, whose order matters.
bool ordersIterations(const StatementEdge& edge, const LoopFinding& loop) {
  return carriesFlow(edge, loop) ||
         (edge.carried && hasDependence(loop, DependenceKind::Waw, edge.variable) &&
          !hasDependence(loop, DependenceKind::War, edge.variable));
}

Component describe(const std::vector<std::uint32_t>& members, const Statements& body,
                   const CuGraph& graph) {
  Component component{{.replicable = members.size() == 1 &&
                                     !boost::edge(members.front(), members.front(), graph).second}};
  for (const std::uint32_t at : members) {
    body.addLines(at, component.stage.lines);
    component.stage.share += body.share(at);
    // Work that nearly all lay in one iteration cannot show whether it carries anything.
    const StatementCounts& counts = body.counts(at);
    const std::uint64_t elsewhere = counts.instructions - counts.byLevel.front().longest;
    if (body.isHeavy(at) && elsewhere < counts.instructions / 10)
      component.stage.replicable = false;
    const UnitKind kind = body.facts(at).kind;
    component.isGlue &= !body.isHeavy(at) && (kind < UnitKind::Call || kind == UnitKind::Control);
  }
  return component;
}

/// Joining them must cost no stage its replicas, and no two stages their overlap.
bool belongTogether(const Component& first, const Component& second) {
  const auto fitsInto = [](const Component& guest, const Component& host) {
    return guest.isGlue && (guest.stage.replicable || !host.stage.replicable || host.isGlue);
  };
  return (first.stage.replicable && second.stage.replicable) || fitsInto(first, second) ||
         fitsInto(second, first);
}

void join(Component& into, const Component& from) {
  std::vector<std::uint32_t> lines;
  std::ranges::set_union(into.stage.lines, from.stage.lines, std::back_inserter(lines));
  into = {{std::move(lines), into.stage.share + from.stage.share,
           into.stage.replicable && from.stage.replicable},
          into.isGlue && from.isGlue};
}

double speedUpOf(const std::vector<PipelineStage>& stages, const Statements& body,
                 const LoopFinding& loop, double forkJoin) {
  const auto iterations = static_cast<double>(loop.iterations);
  const auto invocations = static_cast<double>(loop.invocations);
  const auto instructions = static_cast<double>(loop.instructions);
  double slowest = 1.0 / kMaxCores;
  for (const PipelineStage& stage : stages)
    if (!stage.replicable) slowest = std::max(slowest, stage.share);
  // Nothing shortens one run of a statement, and a few runs may be all that there is.
  for (std::uint32_t at = 0; at < body.size(); ++at)
    slowest = std::max(slowest,
                       static_cast<double>(body.counts(at).byLevel.front().longest) / instructions);
  // The first item of each invocation passes through all stages alone.
  const double filling = invocations / iterations;
  const double costs = kHandOverInstructions * iterations + forkJoin * invocations;
  return std::max(1.0, 1 / (slowest + (1 - slowest) * filling + costs / instructions));
}

} // namespace

bool carriesFlow(const StatementEdge& edge, const LoopFinding& loop) {
  if (!edge.carried || edge.kind != DependenceKind::Raw) return false;
  const auto lists = [&](const auto& scalars) {
    return std::ranges::any_of(
        scalars, [&](const auto& scalar) { return scalar.variable == edge.variable; });
  };
  return !edge.scalar || lists(loop.inductions) || lists(loop.reductions) ||
         hasDependence(loop, DependenceKind::Raw, edge.variable);
}

std::optional<Pipeline> pipelineOf(const Statements& body, CuGraph graph, const LoopFinding& loop,
                                   double forkJoin) {
  if (loop.verdict != Verdict::Sequential || loop.iterations <= loop.invocations) return {};
  std::set<std::string> buffers;
  for (const StatementEdge& edge : body.region.edges) {
    if (ordersIterations(edge, loop))
      boost::add_edge(edge.from, edge.to, graph);
    else if (edge.carried && edge.kind == DependenceKind::War &&
             !hasDependence(loop, DependenceKind::Raw, edge.variable))
      buffers.insert(edge.variable);
  }
  for (std::uint32_t at = 0; at < body.size(); ++at) {
    if (!body.barrier(at).empty()) return {};
    // No iteration may start before the one before it has decided to go on.
    for (std::uint32_t earlier = 0; body.facts(at).exits && earlier <= at; ++earlier)
      boost::add_edge(at, earlier, graph);
  }

  std::vector<Component> components;
  for (const std::vector<std::uint32_t>& members : componentsOf(graph)) {
    Component next = describe(members, body, graph);
    if (!components.empty() && belongTogether(components.back(), next))
      join(components.back(), next);
    else
      components.push_back(std::move(next));
  }
  if (components.size() < 2) return {};
  Pipeline pipeline{.buffers = {buffers.begin(), buffers.end()}};
  for (Component& component : components) pipeline.stages.push_back(std::move(component.stage));
  pipeline.speedUp = speedUpOf(pipeline.stages, body, loop, forkJoin);
  return pipeline;
}

} // namespace dp
