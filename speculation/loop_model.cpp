#include "speculation/loop_model.h"

#include <algorithm>

namespace dp {
namespace {

constexpr double kLeastGain = 1.2;
/// A simpler strategy wins if it reaches this share of the best speed-up.
constexpr double kCloseEnough = 0.8;
constexpr double kCandidateGain = 2;

bool onLine(const Location& place, const Location& line, const LoopFinding& loop) {
  // An access that has no place of its own is reported at its loop.
  return line.file.empty() ? place == loop.where
                           : place.line == line.line && place.file == line.file;
}

bool hasObstacle(const LoopFinding& loop, ObstacleKind kind) {
  return std::ranges::count(loop.obstacles, kind, &Obstacle::kind) > 0;
}

std::vector<Endpoint> endpointsOf(const LoopSample& sample, const Workload& workload) {
  std::vector<Endpoint> endpoints;
  for (const SampledDependence& dependence : sample.dependences)
    for (const double share : {dependence.sourceAt, dependence.sinkAt})
      endpoints.push_back({{share, share}});
  for (const Flow& flow : workload.flows) {
    const auto source = static_cast<double>(flow.source);
    const auto sink = static_cast<double>(flow.sink);
    Endpoint* const ends = &endpoints[std::size_t{2} * flow.dependence];
    if (flow.distance <= kMaxCores)
      ends[0].seen.push_back({flow.iteration - flow.distance, {source, source}});
    ends[1].seen.push_back({flow.iteration, {sink, sink}});
  }
  return endpoints;
}

double speedUpUnder(Strategy strategy, const Prediction& prediction) {
  return std::array{prediction.doall, prediction.doacross, prediction.tls, prediction.hybrid, 1.0}
      .at(static_cast<std::size_t>(strategy));
}

Strategy bestOf(const Prediction& prediction) {
  using enum Strategy;
  const double best =
      std::max({prediction.doall, prediction.doacross, prediction.tls, prediction.hybrid});
  if (best < kLeastGain) return None;
  for (const Strategy strategy : {Doall, Doacross, Tls})
    if (speedUpUnder(strategy, prediction) >= kCloseEnough * best) return strategy;
  return Hybrid;
}

void settle(Prediction& prediction, Strategy strategy, double coverage) {
  prediction.loop = speedUpUnder(strategy, prediction);
  prediction.program = 1 / (1 - coverage + coverage / prediction.loop);
}

} // namespace

ReportedAs matchDependences(const LoopSample& sample, const LoopFinding& loop) {
  std::multimap<std::pair<DependenceKind, std::string_view>, std::size_t> byName;
  for (const Dependence& reported : loop.dependences)
    byName.insert({{reported.kind, reported.variable}, byName.size()});
  ReportedAs matches;
  for (const SampledDependence& sampled : sample.dependences) {
    const auto [begin, end] = byName.equal_range({sampled.kind, sampled.variable});
    const auto match = std::find_if(begin, end, [&](const auto& entry) {
      const Dependence& reported = loop.dependences[entry.second];
      return onLine(reported.sink, sampled.sinkLine, loop) &&
             (sampled.kind == DependenceKind::War ||
              onLine(reported.source, sampled.sourceLine, loop));
    });
    matches.push_back(match == end ? std::nullopt : std::optional(match->second));
  }
  return matches;
}

ReportedAs eachAsItself(const LoopFinding& loop) {
  ReportedAs reported;
  while (reported.size() < loop.dependences.size()) reported.emplace_back(reported.size());
  return reported;
}

/// A library's hidden state shows as a true dependence from call to call.
bool isIrrevocable(const Dependence& dependence, const LoopFinding& loop) {
  return dependence.kind == DependenceKind::Raw &&
         std::ranges::any_of(loop.obstacles, [&](const Obstacle& obstacle) {
           return obstacle.kind == ObstacleKind::HiddenState && obstacle.where == dependence.sink;
         });
}

bool mayEndEarly(const LoopFinding& loop) {
  using enum ObstacleKind;
  return std::ranges::any_of(std::array{EarlyExit, UncountedLoop, BoundWritten, LeftAbruptly},
                             [&](ObstacleKind kind) { return hasObstacle(loop, kind); });
}

std::optional<double> exitOffsetOf(const LoopSample& sample, const LoopFinding& loop) {
  if (!mayEndEarly(loop)) return std::nullopt;
  // A jump out may stand anywhere in the body, and need never have been taken.
  const bool known = sample.exitOffset > 0 && !hasObstacle(loop, ObstacleKind::EarlyExit) &&
                     !hasObstacle(loop, ObstacleKind::LeftAbruptly);
  return known ? static_cast<double>(sample.exitOffset) : std::numeric_limits<double>::max();
}

double speedUpOf(const LoopFinding& loop, double timeShare, const Machine& machine) {
  const auto instructions = static_cast<double>(loop.instructions);
  return instructions /
         (timeShare * instructions + machine.forkJoin * static_cast<double>(loop.invocations));
}

void LoopModel::add(const LoopSample& sample, const ReportedAs& reported) {
  std::vector<bool> counts;
  Policy policy{.exitOffset = exitOffsetOf(sample, loop_)};
  for (const std::optional<std::size_t> index : reported) {
    counts.push_back(index.has_value());
    policy.irrevocable.push_back(index && isIrrevocable(loop_.dependences[*index], loop_));
  }
  Workload workload(sample, counts);
  if (workload.work() == 0 || sample.instructions == 0) return;
  const auto instructions = static_cast<double>(sample.instructions);
  instructions_ += instructions;
  Part part{.workload = workload,
            .limit = DataflowLimit(workload),
            .scale = instructions / workload.work(),
            .reported = reported,
            .endpoints = endpointsOf(sample, workload),
            .policy = std::move(policy)};
  part.everySegment = segmentsFor(part, std::vector(loop_.dependences.size(), true));
  parts_.push_back(std::move(part));
}

std::vector<Segment> LoopModel::segmentsFor(const Part& part, const std::vector<bool>& chosen) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> ends;
  for (std::uint32_t index = 0; index < part.reported.size(); ++index)
    if (part.reported[index] && chosen[*part.reported[index]])
      ends.emplace_back(2 * index, 2 * index + 1);
  return formSegments(part.workload, part.endpoints, ends);
}

Outcome LoopModel::run(Strategy strategy, const Machine& machine) const {
  Outcome total{.abortsBy = std::vector<double>(loop_.dependences.size())};
  for (const Part& part : parts_) {
    Policy policy = part.policy;
    policy.speculates = strategy != Strategy::Doacross;
    if (strategy != Strategy::Tls)
      policy.segments = policy.speculates ? part.hybridSegments : part.everySegment;
    const Outcome outcome = strategy == Strategy::Doall
                                ? Outcome{doallTime(part.workload, machine.cores)}
                                : runInOrder(part.workload, policy, machine);
    const double share = part.scale * part.workload.work() / instructions_;
    total.time += outcome.time * part.scale / instructions_;
    total.aborts += share * outcome.aborts;
    total.overflows += share * outcome.overflows;
    for (std::size_t index = 0; index < outcome.abortsBy.size(); ++index)
      if (part.reported[index])
        total.abortsBy[*part.reported[index]] += share * outcome.abortsBy[index];
  }
  return total;
}

Prediction LoopModel::compare(const Machine& machine) const {
  const auto gain = [&](Strategy strategy) {
    return speedUpOf(loop_, run(strategy, machine).time, machine);
  };
  double leastTime = 0;
  for (const Part& part : parts_) leastTime += part.limit.time(machine.cores) * part.scale;
  Prediction prediction{.cores = machine.cores, .limit = instructions_ / leastTime};
  if (runsInParallel(loop_.verdict)) {
    prediction.doall = gain(Strategy::Doall);
    return prediction;
  }
  prediction.doacross = gain(Strategy::Doacross);
  if (!machine.speculates) return prediction;
  prediction.tls = gain(Strategy::Tls);
  prediction.hybrid =
      std::ranges::count(synchronised_, true) == 0 ? prediction.tls : gain(Strategy::Hybrid);
  return prediction;
}

/// The share of iterations in which each dependence reads a value that a neighbour, started at the
/// same time, would not yet have written. That is what aborts, and not frequency alone.
std::vector<double> LoopModel::conflictShares(unsigned cores) const {
  std::vector<double> shares(loop_.dependences.size());
  for (const Part& part : parts_) {
    const double each = part.scale * part.workload.work() / instructions_ /
                        static_cast<double>(part.workload.lengths.size());
    std::vector<std::uint32_t> countedIn(part.reported.size(), ~0U);
    for (const Flow& flow : part.workload.flows)
      if (flow.distance < cores && flow.source >= flow.sink &&
          std::exchange(countedIn[flow.dependence], flow.iteration) != flow.iteration)
        shares[*part.reported[flow.dependence]] += each;
  }
  return shares;
}

void LoopModel::synchronise(const std::vector<bool>& chosen) {
  synchronised_ = chosen;
  for (Part& part : parts_) part.hybridSegments = segmentsFor(part, chosen);
}

/// Tries a few meanings of "frequent".
void LoopModel::chooseHybrid(const Machine& machine) {
  const std::vector<double> shares = conflictShares(machine.cores);
  std::vector<bool> best(shares.size());
  std::vector<bool> chosen = best;
  double leastTime = std::numeric_limits<double>::max();
  for (const double frequent : {0.75, 0.25, 0.05}) {
    const std::vector<bool> before = chosen;
    for (std::size_t index = 0; index < shares.size(); ++index)
      chosen[index] = shares[index] >= frequent;
    if (chosen == before) continue;
    synchronise(chosen);
    if (const double time = run(Strategy::Hybrid, machine).time; time < leastTime)
      std::tie(leastTime, best) = std::pair(time, chosen);
  }
  if (best != synchronised_) synchronise(best);
}

Handling LoopModel::handlingOf(std::size_t dependence, Strategy strategy) const {
  if (strategy == Strategy::None) return Handling::None;
  if (strategy == Strategy::Doacross) return Handling::Synchronise;
  if (loop_.dependences[dependence].kind != DependenceKind::Raw) return Handling::Buffer;
  return isIrrevocable(loop_.dependences[dependence], loop_) ||
                 (strategy == Strategy::Hybrid && synchronised_[dependence])
             ? Handling::Synchronise
             : Handling::Speculate;
}

void LoopModel::predict(const Machine& machine, Speculation& speculation,
                        std::vector<Dependence>& dependences) {
  if (parts_.empty()) return;
  const bool mightSpeculate = machine.speculates && !runsInParallel(loop_.verdict);
  if (mightSpeculate) chooseHybrid(machine);
  Prediction own = compare(machine);
  const Strategy strategy = speculation.strategy = bestOf(own);
  settle(own, strategy, loop_.coverage);
  speculation.machine = machine.name;
  speculation.cores = machine.cores;
  speculation.speedUp = own.loop;
  speculation.programSpeedUp = own.program;
  const bool speculates = strategy == Strategy::Tls || strategy == Strategy::Hybrid;
  speculation.candidate = speculates && own.loop >= kCandidateGain;
  speculation.controlSpeculation = speculates && mayEndEarly(loop_);

  speculation.predictions = {own};
  Machine other = machine;
  for (other.cores = 2; other.cores <= kMaxCores; other.cores *= 2)
    if (other.cores != machine.cores)
      settle(speculation.predictions.emplace_back(compare(other)), strategy, loop_.coverage);
  std::ranges::sort(speculation.predictions, {}, &Prediction::cores);

  const Outcome outcome =
      mightSpeculate ? run(strategy == Strategy::Hybrid ? strategy : Strategy::Tls, machine)
                     : Outcome{.abortsBy = std::vector<double>(dependences.size())};
  speculation.abortRate = outcome.aborts;
  speculation.overflowRate = outcome.overflows;
  for (std::size_t index = 0; index < dependences.size(); ++index) {
    dependences[index].behaviour.handling = handlingOf(index, strategy);
    dependences[index].behaviour.abortRate = outcome.abortsBy[index];
  }
}

} // namespace dp
