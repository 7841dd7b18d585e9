#include "reports/page_data.h"

#include "reports/advice.h"
#include "reports/graph_layout.h"
#include "reports/json_regions.h"
#include "reports/json_report.h"
#include "reports/region_words.h"

#include <algorithm>
#include <set>

namespace dp {
namespace {

/// Of each variable in each loop.
constexpr std::size_t kMostDependences = 8;
constexpr std::size_t kMostRegions = 60;
/// A region with nothing to gain is shown only to say why, so it must have several
/// heavy units, and this share of the work.
constexpr double kLeastPlainCoverage = 0.05;
/// Sources past this size in all are cut down to the lines around the findings.
constexpr std::size_t kMostSourceBytes = 4 << 20;
constexpr std::uint32_t kLinesAround = 30;

/// Those of the ranking, then others that have tasks or a pipeline, then heavy ones.
std::vector<std::size_t> regionsToShow(const Findings& findings) {
  std::vector<std::size_t> shown;
  const auto add = [&](std::size_t index) {
    if (shown.size() < kMostRegions && std::ranges::count(shown, index) == 0)
      shown.push_back(index);
  };
  for (const Opportunity& opportunity : findings.ranking.opportunities)
    if (!concernsLoop(opportunity)) add(opportunity.subject);
  for (std::size_t index = 0; index < findings.regions.size(); ++index)
    if (!findings.regions[index].trivial || pipelinePays(findings.regions[index])) add(index);
  for (std::size_t index = 0; index < findings.regions.size(); ++index)
    if (const Region& region = findings.regions[index];
        region.coverage >= kLeastPlainCoverage &&
        std::ranges::count(region.units, true, &Unit::heavy) > 1)
      add(index);
  return shown;
}

Json regionsJson(const Findings& findings) {
  const std::vector<std::size_t> shown = regionsToShow(findings);
  std::vector<FoldedGraph> graphs;
  for (const std::size_t index : shown) graphs.push_back(foldGraph(findings.regions[index]));
  std::vector<Json> pictures = layOut(graphs);
  Json regions = Json::array();
  for (const std::size_t index : shown)
    regions.push_back(objectOf({{"tasks", regionJson(findings, index)},
                                {"pipeline", pipelineJson(findings, index)},
                                {"picture", std::move(pictures[regions.size()])}}));
  return regions;
}

using LineRanges = std::map<std::string, std::set<std::pair<std::uint32_t, std::uint32_t>>>;

/// Every object with a `file` and a `line` is a place that the page can lead to.
void collectPlaces(const Json& json, LineRanges& places) {
  if (json.is_object() && json.contains("file")) {
    const auto line = json.at("line").get<std::uint32_t>();
    places[json["file"]].emplace(line, std::max(line, json.value("last_line", line)));
  }
  if (json.is_structured())
    for (const Json& part : json) collectPlaces(part, places);
}

/// Runs of lines, each with the number of its first.
Json excerptsJson(const std::vector<std::string_view>& lines,
                  const LineRanges::mapped_type& ranges) {
  Json excerpts = Json::array();
  std::size_t next = 1;
  for (const auto& [first, last] : ranges) {
    const std::size_t from = std::max(first, kLinesAround + 1) - kLinesAround;
    if (excerpts.empty() || from > next) {
      excerpts.push_back({{"first", from}, {"lines", Json::array()}});
      next = from;
    }
    Json& text = excerpts.back()["lines"];
    for (; next <= std::min(std::size_t{last} + kLinesAround, lines.size()); ++next)
      text.push_back(lines[next - 1]);
  }
  return excerpts;
}

Json sourcesJson(const Findings& findings, const Json& data) {
  std::size_t bytes = 0;
  for (const auto& [file, text] : findings.sources) bytes += text ? text->size() : 0;
  LineRanges places;
  if (bytes > kMostSourceBytes) collectPlaces(data, places);
  return arrayOf(findings.sources, [&](const auto& source) {
    const auto& [file, text] = source;
    if (bytes <= kMostSourceBytes) places[file].emplace(1, UINT32_MAX);
    return objectOf({{"file", file}, {"excerpts", valueOrNull(text, [&](const std::string& whole) {
                                        return excerptsJson(splitLines(whole),
                                                            places[source.first]);
                                      })}});
  });
}

} // namespace

std::string renderPageData(const Findings& findings) {
  SourceLines sources(findings);
  Json data = objectOf({{"report", reportFrame(findings)},
                        {"regions", regionsJson(findings)},
                        {"sources", nullptr},
                        {"source_missing", kSourceMissing},
                        {"exact_distance", kExactDistance}});
  data["report"]["loops"] = arrayOf(findings.loops, [&](const LoopFinding& loop) {
    return loopJson(findings, loop, sources, kMostDependences);
  });
  data["sources"] = sourcesJson(findings, data);
  return dump(data, -1);
}

} // namespace dp
