#include "speculation/behaviour.h"

#include <numeric>

namespace dp {
namespace {

double sumOf(const auto& counts) { return std::accumulate(counts.begin(), counts.end(), 0.0); }

/// Whether a quarter of the iterations lie in phases that have under a quarter of the hits that
/// they should, and enough that chance would not explain it.
bool comesInPhases(const SampledDependence& dependence, const LoopSample& sample) {
  constexpr double kTellingHits = 8;
  const double iterations = sumOf(sample.iterationsByPhase);
  const double frequency = sumOf(dependence.hitsByPhase) / iterations;
  double quiet = 0;
  double stretch = 0;
  const auto endStretch = [&] {
    if (stretch * frequency >= kTellingHits) quiet += stretch;
    stretch = 0;
  };
  for (std::size_t phase = 0; phase < dependence.hitsByPhase.size(); ++phase) {
    const auto length = static_cast<double>(sample.iterationsByPhase[phase]);
    if (static_cast<double>(dependence.hitsByPhase[phase]) < length * frequency / 4)
      stretch += length;
    else
      endStretch();
  }
  endStretch();
  return quiet >= iterations / 4;
}

void describeRhythm(const SampledDependence& dependence, const LoopSample& sample,
                    DependenceBehaviour& behaviour) {
  for (std::size_t phase = 0; phase < dependence.hitsByPhase.size(); ++phase)
    behaviour.phases.push_back(static_cast<double>(dependence.hitsByPhase[phase]) /
                               static_cast<double>(sample.iterationsByPhase[phase]));
  const double hits = sumOf(dependence.hitsByPhase);
  behaviour.meanBurst = hits / static_cast<double>(dependence.bursts);
  // By chance, a streak ends with the probability of a miss.
  const double misses = 1 - hits / sumOf(sample.iterationsByPhase);
  if (comesInPhases(dependence, sample))
    behaviour.rhythm = Rhythm::Phases;
  else if (behaviour.meanBurst * misses >= 2)
    behaviour.rhythm = Rhythm::Bursts;
}

/// The share of the sample's iterations into which a reported dependence flows.
double conflictShare(const MatchedSample& matched) {
  const LoopSample& sample = *matched.sample;
  std::vector<bool> conflicts(sample.iterations.size());
  for (const Flow& flow : sample.flows)
    if (matched.reported[flow.dependence]) conflicts[flow.iteration] = true;
  double hit = 0;
  double all = 0;
  for (std::size_t index = 0; index < conflicts.size(); ++index) {
    const auto copies = static_cast<double>(sample.iterations[index].copies);
    all += copies;
    if (conflicts[index]) hit += copies;
  }
  return all == 0 ? 0 : hit / all;
}

void findConstants(std::span<const MatchedSample> samples, LoopFinding& loop) {
  std::vector<bool> skipsSome(loop.dependences.size());
  for (const auto& [sample, reported] : samples)
    for (std::size_t index = 0; index < reported.size(); ++index)
      if (reported[index] && sample->dependences[index].skipsSome)
        skipsSome[*reported[index]] = true;
  const auto iterations = static_cast<double>(loop.iterations);
  // This is too low if some invocations had no iteration, and then the windows tell.
  const double withPredecessor = iterations - static_cast<double>(loop.invocations);
  double constants = 0;
  for (std::size_t index = 0; index < skipsSome.size(); ++index) {
    Dependence& dependence = loop.dependences[index];
    const double hits = dependence.frequency * iterations;
    if (skipsSome[index] || hits < withPredecessor - 0.5) continue;
    // The counts took a swept row of iterations for one.
    DependenceBehaviour& behaviour = dependence.behaviour;
    behaviour.rhythm = Rhythm::Constant;
    behaviour.meanBurst = std::max(1.0, hits / static_cast<double>(loop.invocations));
    std::ranges::fill(behaviour.phases, dependence.frequency);
    loop.speculation.constantShare = ++constants / static_cast<double>(skipsSome.size());
  }
}

void findConflictRate(std::span<const MatchedSample> samples, LoopFinding& loop) {
  double highest = 0;
  double sum = 0;
  for (const Dependence& dependence : loop.dependences) {
    if (dependence.kind != DependenceKind::Raw) continue;
    highest = std::max(highest, dependence.frequency);
    sum += dependence.frequency;
  }
  double estimate = 0;
  double weight = 0;
  for (const MatchedSample& matched : samples) {
    const double own = sumOf(matched.sample->iterationsByPhase);
    estimate += own * conflictShare(matched);
    weight += own;
  }
  loop.speculation.conflictRate =
      std::clamp(weight == 0 ? 0 : estimate / weight, highest, std::min(sum, 1.0));
}

} // namespace

void describeBehaviour(std::span<const MatchedSample> samples, LoopFinding& loop) {
  for (const auto& [sample, reported] : samples) {
    for (std::size_t index = 0; index < reported.size(); ++index) {
      if (!reported[index]) continue;
      const SampledDependence& sampled = sample->dependences[index];
      DependenceBehaviour& behaviour = loop.dependences[*reported[index]].behaviour;
      if (behaviour.phases.empty()) describeRhythm(sampled, *sample, behaviour);
      std::vector<double>& distances = behaviour.distances;
      distances.resize(std::max(distances.size(), sampled.distances.size()));
      // Each sample speaks for all of its dependence's hits.
      const double each = sumOf(sampled.hitsByPhase) / sumOf(sampled.distances);
      for (std::size_t bucket = 0; bucket < sampled.distances.size(); ++bucket)
        distances[bucket] += each * sampled.distances[bucket];
    }
  }
  for (Dependence& dependence : loop.dependences) {
    std::vector<double>& distances = dependence.behaviour.distances;
    const std::size_t nearest = distanceBucket(dependence.minDistance);
    if (dependence.kind != DependenceKind::War && distances.empty() &&
        nearest == distanceBucket(dependence.maxDistance)) {
      distances.resize(nearest);
      distances.push_back(1);
    }
    const double total = sumOf(distances);
    for (double& share : distances) share /= total;
  }
  findConstants(samples, loop);
  findConflictRate(samples, loop);
}

} // namespace dp
