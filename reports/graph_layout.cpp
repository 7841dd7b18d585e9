#include "reports/graph_layout.h"

#include "reports/templates.h"

#include <fmt/format.h>

#include <cstdio>
#include <memory>

namespace dp {
namespace {

std::string layoutRequest(const FoldedGraph& graph) {
  std::string nodes;
  std::vector<std::string> rows(graph.rows.size());
  std::vector<std::size_t> firstOfRow(graph.rows.size());
  for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
    const std::size_t row = graph.nodes[node].row;
    if (rows[row].empty()) firstOfRow[row] = node;
    nodes += fmt::format("{};\n", node);
    rows[row] += fmt::format("{};", node);
  }
  std::string edges;
  for (std::size_t index = 0; index < graph.edges.size(); ++index) {
    const FoldedEdge& edge = graph.edges[index];
    edges += fmt::format("{} -> {} [id={}, minlen={}];\n", edge.upper, edge.lower, index,
                         graph.nodes[edge.lower].row - graph.nodes[edge.upper].row);
  }
  for (std::size_t row = 1; row < rows.size(); ++row)
    edges +=
        fmt::format("{} -> {} [style=invis, weight=0];\n", firstOfRow[row - 1], firstOfRow[row]);
  return fillTemplate(layoutTemplate(), {{"nodes", nodes},
                                         {"rows", fmt::format("{{rank=same;{}}}\n",
                                                              fmt::join(rows, "}\n{rank=same;"))},
                                         {"edges", edges}});
}

/// All that `dot` prints, even if it then fails.
std::string runDot(std::string_view request) {
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  const File input(std::tmpfile(), std::fclose);
  if (!input) return "";
  std::fwrite(request.data(), 1, request.size(), input.get());
  std::fflush(input.get());
  const std::string command = fmt::format("dot -q -y -Tjson0 /dev/fd/{}", fileno(input.get()));
  const File output(popen(command.c_str(), "r"), pclose);
  std::string text;
  std::array<char, BUFSIZ> buffer{};
  while (output && std::feof(output.get()) == 0 && std::ferror(output.get()) == 0)
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), output.get()));
  return text;
}

Json pictureJson(const FoldedGraph& graph, const Json& placed) {
  Json nodes = arrayOf(graph.nodes, [](const FoldedNode& node) -> Json {
    return {{"units", node.units}, {"row", node.row}};
  });
  for (const Json& object : placed.at("objects"))
    if (object.contains("pos"))
      nodes.at(std::stoul(object.at("name").get<std::string>()))["centre"] = object["pos"];
  Json edges = Json::array();
  for (const Json& line : placed.value("edges", Json::array())) {
    if (line.value("id", "").empty() || !line.contains("pos")) continue;
    const FoldedEdge& edge = graph.edges.at(std::stoul(line.value("id", "")));
    edges.push_back({{"points", line["pos"]},
                     {"upwards", edge.upwards},
                     {"carried", edge.carried},
                     {"edges", edge.edges}});
  }
  const Json rows = arrayOf(graph.rows, [](const FoldedRow& row) -> Json {
    return {{"first", row.firstStage}, {"last", row.lastStage}};
  });
  return {{"box", placed.at("bb")}, {"rows", rows}, {"nodes", nodes}, {"edges", edges}};
}

} // namespace

std::vector<Json> layOut(std::span<const FoldedGraph> graphs) {
  std::vector<Json> pictures(graphs.size());
  if (graphs.empty()) return pictures;
  std::string request;
  for (const FoldedGraph& graph : graphs) request += layoutRequest(graph);
  const std::string answer = runDot(request);

  // Only the brace that closes a graph's JSON stands at the start of a line.
  constexpr std::string_view kEnd = "\n}\n";
  std::string_view rest = answer;
  for (std::size_t index = 0; index < graphs.size(); ++index) {
    const std::size_t end = rest.find(kEnd);
    if (end == std::string_view::npos) break;
    pictures[index] = pictureJson(graphs[index], Json::parse(rest.substr(0, end + kEnd.size())));
    rest.remove_prefix(end + kEnd.size());
  }
  return pictures;
}

} // namespace dp
