#include "cli/layout.h"
#include "cli/simulation_output.h"
#include "reports/phrases.h"
#include "reports/text.h"

#include <cmath>

namespace dp::cli {
namespace {

using TableRow = std::vector<std::string>;

std::string lineName(const Location& at) {
  return printable(fmt::format("{}:{}", shownPath(at.file), at.line));
}

std::string gain(double speedUp) { return speedUp == 0 ? "-" : fmt::format("{:.2f}", speedUp); }

/// The first `textColumns` are set left, and the others right.
std::string alignedTable(const std::vector<TableRow>& rows, std::size_t textColumns = 1) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const TableRow& row : rows)
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  std::string text;
  for (const TableRow& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      text += column < textColumns ? fmt::format("  {:<{}}", row[column], widths[column])
                                   : fmt::format("  {:>{}}", row[column], widths[column]);
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

/// Of those for the machine's own cores; 0 if there is none.
double atOwnCores(const Speculation& speculation, auto speedUpAt) {
  const auto& all = speculation.predictions;
  const auto own = std::ranges::find(all, speculation.cores, &Prediction::cores);
  return own == all.end() ? 0 : speedUpAt(own - all.begin());
}

double helixGain(const Simulation& result, const std::optional<GraphResult>& graph) {
  return atOwnCores(result.loop.speculation,
                    [&](std::size_t index) { return graph ? graph->speedUps[index] : 0; });
}

double modelGain(const Simulation& result, double Prediction::* model) {
  const Speculation& speculation = result.loop.speculation;
  return atOwnCores(speculation,
                    [&](std::size_t index) { return speculation.predictions[index].*model; });
}

std::string describeGraphs(const Simulation& result) {
  if (!result.oracle) return "";
  std::string text = fmt::format(
      "Trace: {} in {}, from {} of events.\n", counted(result.accesses, "memory reference"),
      counted(result.traceBytes, "byte"), counted(result.rawBytes, "byte"));
  if (result.tracedShare < 1)
    text += fmt::format("It reached its limit, and holds the first {} of the loop. The oracle may "
                        "lack later edges; see `run --trace-limit`.\n",
                        percent(result.tracedShare));
  text += fmt::format("Oracle DDG: {}.\n", counted(result.oracle->edges.size(), "edge"));
  if (!result.compileTime)
    return text + "Compile-time DDG: none, since only `dp-hybrid build` keeps the bitcode.\n";
  return text + fmt::format("Compile-time DDG: {}, with an accuracy of {}.\n",
                            counted(result.compileTime->edges.size(), "edge"),
                            percent(result.accuracy()));
}

std::string speedUpTable(const Simulation& result) {
  const std::vector<Prediction>& predictions = result.loop.speculation.predictions;
  std::vector<TableRow> rows{{"Cores"}};
  for (const Prediction& prediction : predictions)
    rows.front().push_back(std::to_string(prediction.cores));
  const auto addGraph = [&](const char* name, const std::optional<GraphResult>& graph) {
    if (graph)
      std::ranges::transform(graph->speedUps, back_inserter(rows.emplace_back(1, name)), gain);
  };
  const auto addModel = [&](const char* name, double Prediction::* model) {
    if (predictions.front().*model != 0)
      std::ranges::transform(predictions, back_inserter(rows.emplace_back(1, name)), gain, model);
  };
  addGraph("HELIX, compile-time DDG", result.compileTime);
  addGraph("HELIX, oracle DDG", result.oracle);
  addModel("DOALL", &Prediction::doall);
  addModel("DOACROSS", &Prediction::doacross);
  addModel("TLS", &Prediction::tls);
  addModel("Hybrid", &Prediction::hybrid);
  addModel("Dataflow limit", &Prediction::limit);
  addModel("Whole program", &Prediction::program);
  return alignedTable(rows);
}

std::string adviceOn(const LoopFinding& loop, const Machine& machine) {
  const Speculation& speculation = loop.speculation;
  std::string text =
      fmt::format("Strategy on {} cores: {}", speculation.cores, nameOf(speculation.strategy));
  if (machine.speculates && !runsInParallel(loop.verdict))
    text += fmt::format(". Speculating aborts {} of the iterations, and {} fill the buffer",
                        percent(speculation.abortRate), percent(speculation.overflowRate));
  text += ".\n";
  for (const Handling handling : {Handling::Synchronise, Handling::Speculate}) {
    std::set<std::string> names;
    for (const Dependence& dependence : loop.dependences)
      if (dependence.behaviour.handling == handling) names.insert(code(dependence.variable));
    if (!names.empty())
      text +=
          fmt::format("{} {}.\n", handling == Handling::Speculate ? "Speculate on" : "Synchronise",
                      printable(listed({names.begin(), names.end()}, 8)));
  }
  if (speculation.controlSpeculation) text += "Speculate that the loop goes on.\n";
  if (!speculation.irrevocable.empty())
    text += fmt::format("Cannot be rolled back: {}.\n", printable(listed(speculation.irrevocable)));
  if (speculation.windows > 0)
    text += fmt::format("The models saw {} in {}, spread evenly.\n",
                        counted(speculation.sampledIterations, "iteration"),
                        counted(speculation.windows, "window"));
  return text;
}

std::string bar(double share, const std::string& label) {
  constexpr double kWidth = 32;
  return std::string(std::lround(std::clamp(share, 0.0, 1.0) * kWidth), '#') + " " + label;
}

} // namespace

std::string shownPath(const std::string& file) {
  const std::filesystem::path here = std::filesystem::current_path();
  return isWithin(file, here) ? std::filesystem::path(file).lexically_relative(here).string()
                              : file;
}

std::string simulationsInFull(std::span<const Simulation> loops, const Machine& machine) {
  std::string text;
  for (const Simulation& result : loops) {
    const LoopFinding& loop = result.loop;
    text += fmt::format("{}{} in {}: {}, {} of the run, {}\n{}\n", text.empty() ? "" : "\n",
                        lineName(loop.where), printable(loop.function), nameOf(loop.verdict),
                        percent(loop.coverage), counted(loop.iterations, "iteration"),
                        describeGraphs(result));
    if (loop.speculation.predictions.empty())
      text += "It is not modelled: it is too cold, or not all of its effects are known.\n";
    else
      text += fmt::format("Modelled speed-ups on {}:\n{}\n{}", printable(machine.name),
                          speedUpTable(result), adviceOn(loop, machine));
  }
  return text;
}

std::string simulationsInBrief(std::span<const Simulation> loops, const Machine& machine) {
  std::vector<TableRow> table{{"Loop", "Coverage", "Traced", "Compile-time", "Oracle", "Accuracy"}};
  std::vector<TableRow> accuracies;
  std::vector<TableRow> gains;
  for (const Simulation& result : loops) {
    const std::string name = lineName(result.loop.where);
    const auto edges = [](const std::optional<GraphResult>& graph) {
      return graph ? std::to_string(graph->edges.size()) : "-";
    };
    table.push_back({name, percent(result.loop.coverage), percent(result.tracedShare),
                     edges(result.compileTime), edges(result.oracle),
                     result.compileTime ? percent(result.accuracy()) : "-"});
    if (result.compileTime)
      accuracies.push_back({name, bar(result.accuracy(), table.back().back())});
    const std::size_t first = gains.size();
    for (const auto& [model, speedUp] :
         {std::pair("HELIX, compile-time DDG", helixGain(result, result.compileTime)),
          std::pair("HELIX, oracle DDG", helixGain(result, result.oracle)),
          std::pair("DOALL", modelGain(result, &Prediction::doall)),
          std::pair("DOACROSS", modelGain(result, &Prediction::doacross)),
          std::pair("TLS", modelGain(result, &Prediction::tls)),
          std::pair("Hybrid", modelGain(result, &Prediction::hybrid))})
      if (speedUp > 0)
        gains.push_back({gains.size() == first ? name : "", model,
                         bar(speedUp / machine.cores, gain(speedUp))});
  }
  std::string text;
  if (loops.front().oracle) text += "Edges in each DDG:\n" + alignedTable(table) + "\n";
  if (!accuracies.empty())
    text += "Compile-time edges that occurred:\n" + alignedTable(accuracies, 2) + "\n";
  if (gains.empty()) return text + "No loop can be modelled.\n";
  return text + fmt::format("Modelled speed-ups on {} cores of {}:\n{}", machine.cores,
                            printable(machine.name), alignedTable(gains, 3));
}

} // namespace dp::cli
