#include "reports/speculation_words.h"

#include "reports/phrases.h"

#include <fmt/format.h>

#include <algorithm>

namespace dp {
namespace {

constexpr std::size_t kMostHandled = 4;
/// Below this, a full buffer does not explain a low speed-up.
constexpr double kNotableOverflow = 0.05;

std::string handledBy(const LoopFinding& loop, Handling handling) {
  std::vector<std::string> names;
  for (const Dependence& dependence : loop.dependences)
    if (dependence.behaviour.handling == handling) names.push_back(dependence.variable);
  return codeList(names, kMostHandled);
}

std::string strategyGain(const Speculation& speculation) {
  const bool speculates = speculation.strategy != Strategy::Doacross;
  return fmt::format("{} would run it {} as fast on {} modelled cores{}.",
                     speculates ? "Speculation" : "Overlapping its iterations (DOACROSS)",
                     times(speculation.speedUp), speculation.cores,
                     speculates ? fmt::format(", with {} of its iterations aborted",
                                              percent(speculation.abortRate))
                                : "");
}

} // namespace

bool needsScheme(const LoopFinding& loop) {
  return loop.speculation.strategy != Strategy::None &&
         loop.speculation.strategy != Strategy::Doall;
}

std::vector<std::string> describeStrategy(const LoopFinding& loop) {
  const Speculation& speculation = loop.speculation;
  if (runsInParallel(loop.verdict)) return {};
  if (!needsScheme(loop)) {
    if (speculation.predictions.empty()) return {};
    return {fmt::format("Neither synchronising nor speculating would pay on {} modelled cores.",
                        speculation.cores)};
  }
  std::vector<std::string> sentences{strategyGain(speculation)};
  if (const std::string names = handledBy(loop, Handling::Synchronise); !names.empty())
    sentences.push_back(fmt::format("Synchronise {}: wait for the previous iteration.", names));
  if (const std::string names = handledBy(loop, Handling::Speculate); !names.empty())
    sentences.push_back(fmt::format(
        "Speculate on {}: run ahead, and redo an iteration that read too early.", names));
  if (speculation.controlSpeculation)
    sentences.emplace_back("The loop may end early: discard the iterations past its end.");
  if (!speculation.irrevocable.empty() && speculation.strategy != Strategy::Doacross)
    sentences.push_back(
        fmt::format("{} cannot be rolled back, so only the oldest iteration may call.",
                    codeList(speculation.irrevocable, kMostHandled)));
  if (speculation.overflowRate >= kNotableOverflow && speculation.strategy != Strategy::Doacross)
    sentences.push_back(
        fmt::format("{} of its iterations fill the buffer for speculative writes, and must wait.",
                    percent(speculation.overflowRate)));
  return sentences;
}

std::string modelCaveat(const Speculation& speculation) {
  const std::string seen = speculation.windows == 0
                               ? "every profiled iteration"
                               : fmt::format("{} in {} that span the run",
                                             counted(speculation.sampledIterations, "iteration"),
                                             counted(speculation.windows, "window"));
  return fmt::format("The speed-up is modelled for the machine `{}`, from {}.", speculation.machine,
                     seen);
}

std::size_t confirmedEdges(const GraphComparison& graphs) {
  return std::ranges::count_if(graphs.compileTime, [&](const DdgEdge& edge) {
    return std::ranges::binary_search(graphs.oracle, edge);
  });
}

std::string describeGraphs(const Speculation& speculation, const GraphComparison& graphs) {
  std::string text =
      fmt::format("The compiler assumes {}, of which the run had {}.",
                  counted(graphs.compileTime.size(), "dependence"), confirmedEdges(graphs));
  const auto own =
      std::ranges::find(speculation.predictions, speculation.cores, &Prediction::cores);
  const auto index = static_cast<std::size_t>(own - speculation.predictions.begin());
  if (index >= graphs.oracleSpeedUps.size() || index >= graphs.compileTimeSpeedUps.size() ||
      own == speculation.predictions.end())
    return text;
  text += fmt::format(
      " On {} cores, synchronising the compiler's gives {}, and only the real ones {}.", own->cores,
      times(graphs.compileTimeSpeedUps[index]), times(graphs.oracleSpeedUps[index]));
  if (const double best = std::max(own->tls, own->hybrid); best > 0)
    text += fmt::format(" Speculation gives {}.", times(best));
  return text;
}

} // namespace dp
