#include "reports/region_words.h"

#include "model/opportunities.h"
#include "reports/phrases.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace dp {
namespace {

constexpr std::size_t kMostTasksNamed = 8;
constexpr std::size_t kMostLineRanges = 4;

/// A unit with less than this part of the mean unit's work is not worth a task.
constexpr double kLeastOfMean = 0.1;

/// `ns::Grid<double>::blur` gives `blur`. An operator keeps its spelling.
std::string briefName(std::string_view function) {
  if (const std::size_t at = function.rfind("operator");
      at != std::string_view::npos && (at == 0 || function[at - 1] == ':'))
    return std::string(function.substr(at));
  std::string name;
  int depth = 0;
  for (const char byte : function) {
    if (byte == '<') ++depth;
    if (depth == 0) name += byte;
    if (byte == '>') --depth;
    if (name.ends_with("::")) name.clear();
  }
  return name.empty() ? std::string(function) : name;
}

std::vector<std::string> heavyTasks(const Region& region, const std::vector<std::size_t>& stage) {
  std::vector<std::string> names;
  for (const std::size_t index : stage)
    if (const Unit& unit = region.units[index];
        unit.heavy && unit.share * static_cast<double>(region.units.size()) >= kLeastOfMean)
      names.push_back(unitName(unit));
  return names;
}

std::string whyTasks(const Region& region) {
  if (!region.isTaskGroup()) return "Each of its units waits for the one before.";
  if (region.trivial)
    return "Some of its units are independent, but they do too little work to pay for a task.";
  if (region.recursion)
    return fmt::format("Its recursive calls are independent. The recursion does {} the work of its "
                       "longest chain.",
                       times(region.recursion->work / std::max(region.recursion->span, 1.0)));
  return "Some of its parts do real work and need nothing from each other.";
}

std::string renamingStep(const Region& region, const Renaming& renaming) {
  return fmt::format(
      "Let {} write to a copy of `{}`, since {} {} it ({}).", unitName(region.units[renaming.to]),
      renaming.variable, unitName(region.units[renaming.from]),
      renaming.kind == DependenceKind::War ? "still reads" : "also writes", nameOf(renaming.kind));
}

/// Whether the statements already stand stage by stage. A light one without edges can stay put.
bool isInStageOrder(const Region& region) {
  std::set<std::size_t> tied;
  for (const UnitEdge& edge : region.edges) tied.insert({edge.from, edge.to});
  std::uint32_t lastLine = 0;
  for (const auto& stage : region.stages) {
    std::set<std::uint32_t> lines;
    for (const std::size_t unit : stage)
      if (region.units[unit].heavy || tied.contains(unit))
        lines.insert(region.units[unit].lines.begin(), region.units[unit].lines.end());
    if (lines.empty()) continue;
    if (*lines.begin() < lastLine) return false;
    lastLine = *lines.rbegin();
  }
  return true;
}

std::vector<std::string> taskSteps(const Region& region) {
  std::vector<std::string> steps;
  for (const Renaming& renaming : region.renamings) steps.push_back(renamingStep(region, renaming));
  if (!region.privates.empty())
    steps.push_back(fmt::format("Give each task its own {}.", codeList(region.privates)));
  if (!isInStageOrder(region))
    steps.push_back(fmt::format("Put the statements in the order of the CU graph's {}.",
                                counted(region.stages.size(), "stage")));
  for (std::size_t stage = 0; stage < region.stages.size(); ++stage) {
    const std::vector<std::string> tasks = heavyTasks(region, region.stages[stage]);
    if (tasks.size() < 2) continue;
    steps.push_back(
        fmt::format("Run {} side by side (stage {}).", listed(tasks, kMostTasksNamed), stage + 1));
  }
  steps.emplace_back("Put `#pragma omp task` before each, with the locals that it writes `shared`, "
                     "and `#pragma omp taskwait` after its stage.");
  if (region.recursion)
    steps.push_back(fmt::format("From depth {} down, make plain calls: more tasks would cost more "
                                "than they gain.",
                                region.recursion->cutOffDepth));
  steps.push_back(fmt::format("Put {} under `#pragma omp parallel` and `#pragma omp single`.",
                              region.recursion ? "the outermost call" : "the whole region"));
  return steps;
}

} // namespace

std::string unitTitle(const Unit& unit) {
  if (unit.kind == UnitKind::Control) return "loop control";
  if (unit.kind == UnitKind::Call && !unit.callee.empty()) return briefName(unit.callee) + "()";
  return std::string(nameOf(unit.kind));
}

std::string unitName(const Unit& unit) {
  std::string lines = lineList(unit.lines, kMostLineRanges);
  if (unit.kind == UnitKind::Loop) return "the loop at " + lines;
  if (unit.kind == UnitKind::Call && !unit.callee.empty())
    return fmt::format("`{}` at {}", briefName(unit.callee), lines);
  return lines;
}

RegionWords describeTasks(const Region& region) {
  const std::string_view verb = region.trivial      ? "No tasks would pay in"
                                : region.recursion  ? "Fork the recursive calls in"
                                : region.isLoopBody ? "Run a loop's body as tasks, in"
                                                    : "Run tasks side by side in";
  return {fmt::format("{} `{}`", verb, region.function), whyTasks(region),
          region.trivial ? std::vector<std::string>() : taskSteps(region)};
}

bool pipelinePays(const Region& region) {
  return region.pipeline && region.pipeline->speedUp >= kLeastSpeedUp;
}

RegionWords describePipeline(const Region& region, const Pipeline& pipeline) {
  if (!pipelinePays(region))
    return {fmt::format("No pipeline would pay in `{}`", region.function),
            "Its body falls into stages, but they have too little work to overlap."};
  RegionWords words{fmt::format("Run the loop in `{}` as a pipeline", region.function),
                    fmt::format("Its body falls into {}, and none needs a result of a later one.",
                                counted(pipeline.stages.size(), "stage"))};
  for (const PipelineStage& stage : pipeline.stages)
    words.steps.push_back(fmt::format("Make {} a stage ({} of the loop's work), {}.",
                                      lineList(stage.lines, kMostLineRanges), percent(stage.share),
                                      stage.replicable ? "on as many threads as you like"
                                                       : "on one thread and in order"));
  if (!pipeline.buffers.empty())
    words.steps.push_back(
        fmt::format("Give each item in flight its own {}.", codeList(pipeline.buffers)));
  return words;
}

} // namespace dp
