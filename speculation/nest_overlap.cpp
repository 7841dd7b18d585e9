#include "speculation/nest_overlap.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>

namespace dp {

NestOverlap::NestOverlap(const std::vector<Nesting>& nest) {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, Location> outward;
  std::map<Location, std::size_t> vertices;
  const auto vertexOf = [&](const Location& place) {
    const auto [entry, isNew] = vertices.try_emplace(place);
    if (isNew) entry->second = boost::add_vertex(place, outward);
    return entry->second;
  };
  std::map<Location, double> totals;
  for (const Nesting& link : nest) {
    const std::size_t inner = vertexOf(link.inner);
    boost::add_edge(inner, vertexOf(link.outer), outward);
    totals[link.inner] += static_cast<double>(link.instructions);
  }

  std::vector<std::size_t> rank(vertices.size());
  std::size_t finished = SIZE_MAX; // The stamper counts before it stamps.
  boost::depth_first_search(outward, boost::visitor(boost::make_dfs_visitor(boost::stamp_times(
                                         rank.data(), finished, boost::on_finish_vertex()))));
  places_.resize(rank.size());
  parents_.resize(rank.size());
  for (const auto& [place, vertex] : vertices) places_[rank[vertex]] = place;
  for (const Nesting& link : nest)
    if (link.instructions > 0)
      parents_[rank[vertices[link.inner]]].push_back(
          {rank[vertices[link.outer]],
           static_cast<double>(link.instructions) / totals[link.inner]});
}

std::map<Location, double> NestOverlap::sharesInside(const Location& outer) const {
  std::vector<double> shares(places_.size());
  std::map<Location, double> inside;
  for (std::size_t node = 0; node < places_.size(); ++node) {
    for (const auto [parent, share] : parents_[node]) shares[node] += share * shares[parent];
    if (places_[node] == outer) shares[node] = 1;
    if (shares[node] > 0) inside[places_[node]] = shares[node];
  }
  return inside;
}

} // namespace dp
