// The graph of computational units. Its edges are the dependences that loops carry between them.
#pragma once

#include "model/profile.h"

#include <boost/graph/adjacency_list.hpp>

namespace dp {

class CuGraph {
public:
  struct Unit {
    std::string_view file;
    UnitFacts lines;

    auto operator<=>(const Unit&) const = default;
  };

  struct Carried {
    const ObservedDependence* dependence = nullptr;
    const LoopProfile* loop = nullptr;
  };

  /// Edges run from source to sink.
  using Graph =
      boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, Unit, Carried>;
  using Edge = Graph::edge_descriptor;

  /// The graph points into the profile.
  explicit CuGraph(const Profile& profile);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const std::vector<Edge>& edgesCarriedBy(const LoopProfile& loop) const {
    return edgesOfLoop_.at(&loop);
  }

private:
  Graph graph_;
  std::map<const LoopProfile*, std::vector<Edge>> edgesOfLoop_;
};

} // namespace dp
