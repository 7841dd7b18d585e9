#include "parallel-analysis/cu_graph.h"

namespace dp {

CuGraph::CuGraph(const Profile& profile) {
  std::map<Unit, Graph::vertex_descriptor> vertices;
  const auto vertexOf = [&](const Unit& unit) {
    const auto [entry, isNew] = vertices.try_emplace(unit);
    if (isNew) entry->second = boost::add_vertex(unit, graph_);
    return entry->second;
  };
  for (const LoopProfile& loop : profile.loops) {
    std::vector<Edge>& edges = edgesOfLoop_[&loop];
    for (const ObservedDependence& dependence : loop.dependences) {
      const auto source = vertexOf({dependence.source.file, dependence.sourceUnit});
      const auto sink = vertexOf({dependence.sink.file, dependence.sinkUnit});
      edges.push_back(boost::add_edge(source, sink, {&dependence, &loop}, graph_).first);
    }
  }
}

} // namespace dp
