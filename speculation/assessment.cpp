#include "speculation/assessment.h"

#include "model/files.h"
#include "parallel-analysis/for_each_index.h"
#include "speculation/behaviour.h"

#include <cmath>

namespace dp {
namespace {

/// Of the runs, threads and copies of one loop, the models run those that did the most work.
constexpr std::size_t kMostModelledSamples = 6;
/// Likewise for the statistics, so that memory does not grow with the runs.
constexpr std::size_t kMostKeptSamples = 64;
/// A loop without windows is estimated if it has this share of the run.
constexpr double kHotCoverage = 0.001;

/// The heaviest samples of one loop.
class KeptSamples {
public:
  /// `tieBreaker` stands for the sample's run, so that the order of the runs has no effect.
  void add(LoopSample sample, std::uint64_t tieBreaker) {
    instructions_ += sample.instructions;
    const Rank rank(sample.instructions, tieBreaker);
    kept_.emplace(std::ranges::upper_bound(kept_, rank, std::greater(), &Entry::first), rank,
                  std::move(sample));
    if (kept_.size() > kMostKeptSamples) kept_.pop_back();
    if (kept_.size() <= kMostModelledSamples) return;
    for (auto& [place, lighter] : std::span(kept_).subspan(kMostModelledSamples)) {
      lighter.iterations = std::vector<SampledIteration>();
      lighter.flows = std::vector<Flow>();
    }
  }

  [[nodiscard]] std::vector<MatchedSample> matchedWith(const LoopFinding& loop) const {
    std::vector<MatchedSample> matched;
    for (const auto& [rank, sample] : kept_)
      matched.push_back({&sample, matchDependences(sample, loop)});
    return matched;
  }
  /// Of all that were added.
  [[nodiscard]] std::uint64_t instructions() const { return instructions_; }

private:
  using Rank = std::pair<std::uint64_t, std::uint64_t>;
  using Entry = std::pair<Rank, LoopSample>;

  std::vector<Entry> kept_;
  std::uint64_t instructions_ = 0;
};

/// Stands in for iterations that no window could see, as where a proof has solved the loop. They
/// are all alike, and each true dependence runs from the end of one to the start of the nearest.
void addEstimate(LoopModel& model, const LoopFinding& loop, std::uint64_t instructions) {
  constexpr std::uint64_t kMostIterations = 1024;
  constexpr double kUsualBytesPerInstruction = 0.5;
  const std::uint64_t length = std::max<std::uint64_t>(1, loop.instructions / loop.iterations);
  LoopSample sample{.instructions = instructions,
                    .bytesWrittenPerInstruction = kUsualBytesPerInstruction};
  sample.dependences.resize(loop.dependences.size());
  sample.iterations.assign(
      std::clamp<std::uint64_t>(loop.iterations / loop.invocations, 1, kMostIterations), {length});
  for (std::uint32_t number = 0; number < sample.iterations.size(); ++number) {
    for (std::uint32_t index = 0; index < loop.dependences.size(); ++index) {
      const Dependence& dependence = loop.dependences[index];
      if (dependence.kind == DependenceKind::Raw &&
          std::ceil(number * dependence.frequency) >
              std::ceil((number - 1.0) * dependence.frequency))
        sample.flows.push_back({number, index, dependence.minDistance, length, 0});
    }
  }
  model.add(sample, eachAsItself(loop));
}

void predict(std::span<const MatchedSample> samples, std::uint64_t sampled, const Machine& machine,
             LoopFinding& loop) {
  if (!canBeModelled(loop)) return;
  Speculation& speculation = loop.speculation;
  LoopModel model(loop);
  std::size_t modelled = 0;
  const std::uint64_t unseen = loop.instructions - std::min(loop.instructions, sampled);
  for (const auto& [sample, reported] : samples) {
    if (sample->iterations.empty() || modelled == kMostModelledSamples) continue;
    ++modelled;
    model.add(*sample, reported);
    speculation.windows += sample->windows;
    for (const SampledIteration& iteration : sample->iterations)
      speculation.sampledIterations += iteration.copies;
  }
  // The samples also hold the test that ends an invocation.
  speculation.sampledIterations = std::min(speculation.sampledIterations, loop.iterations);
  const bool hot = loop.coverage >= kHotCoverage;
  const bool estimates =
      modelled == 0 ? hot || runsInParallel(loop.verdict) : unseen > loop.instructions / 10;
  if (estimates) addEstimate(model, loop, modelled == 0 ? loop.instructions : unseen);
  if ((estimates || modelled < samples.size()) && speculation.windows == 0)
    speculation.windows = modelled;
  model.predict(machine, speculation, loop.dependences);
  if (modelled == 0 && !hot) speculation.predictions.clear();
  if (speculation.strategy == Strategy::Doall || speculation.strategy == Strategy::None) return;
  for (const Machine& other : namedMachines()) {
    if (other.name == machine.name) continue;
    Speculation there;
    std::vector<Dependence> dependences = loop.dependences;
    model.predict(other, there, dependences);
    speculation.otherMachines.push_back({other.name, there.strategy, std::move(there.predictions)});
  }
}

/// Takes in the frequencies of one run.
void widenSpread(const LoopProfile& own, bool first, LoopFinding& loop) {
  LoopSample names;
  for (const ObservedDependence& observed : own.dependences)
    names.dependences.push_back({observed.kind, observed.variable, observed.source, observed.sink});
  const ReportedAs reported = matchDependences(names, loop);
  std::vector<double> hits(loop.dependences.size());
  for (std::size_t index = 0; index < reported.size(); ++index)
    if (reported[index])
      hits[*reported[index]] += static_cast<double>(own.dependences[index].iterations);
  for (std::size_t index = 0; index < hits.size(); ++index) {
    DependenceBehaviour& behaviour = loop.dependences[index].behaviour;
    const double frequency = std::min(1.0, hits[index] / static_cast<double>(own.iterations));
    behaviour.lowestFrequency = first ? frequency : std::min(behaviour.lowestFrequency, frequency);
    behaviour.highestFrequency = std::max(behaviour.highestFrequency, frequency);
  }
}

/// Enough blocks to show a heavy middle, which two halves would hide.
double unevennessOf(std::span<const MatchedSample> samples) {
  constexpr std::uint32_t kBlocks = 8;
  double heaviest = 0;
  double mean = 0;
  for (const MatchedSample& matched : samples) {
    if (matched.sample->iterations.empty()) continue;
    const Workload workload(*matched.sample, std::vector<bool>(matched.sample->dependences.size()));
    for (auto [begin, end, weight] : workload.invocations) {
      // The last may be just the test that ends the loop.
      if (end - begin > 1) --end;
      const std::uint32_t blocks = std::min(kBlocks, end - begin);
      double most = 0;
      for (std::uint32_t block = 0; block < blocks; ++block) {
        const std::uint32_t from = begin + (end - begin) * block / blocks;
        const std::uint32_t to = begin + (end - begin) * (block + 1) / blocks;
        most = std::max(most, workload.workOf({from, to}) / (to - from));
      }
      heaviest += weight * most * (end - begin);
      mean += weight * workload.workOf({begin, end});
    }
  }
  return mean > 0 ? heaviest / mean : 1;
}

std::vector<std::string> irrevocableCalls(const LoopFinding& loop) {
  std::set<std::string> names;
  for (const Obstacle& obstacle : loop.obstacles)
    if (obstacle.kind == ObstacleKind::HiddenState) names.insert(obstacle.subject);
  return {names.begin(), names.end()};
}

} // namespace

bool canBeModelled(const LoopFinding& loop) {
  return loop.verdict != Verdict::Unknown && loop.iterations > 0 &&
         std::ranges::none_of(loop.obstacles, [](const Obstacle& obstacle) {
           return obstacle.kind == ObstacleKind::UnknownCall ||
                  obstacle.kind == ObstacleKind::ThreadLocal ||
                  obstacle.kind == ObstacleKind::Synchronises;
         });
}

void assessSpeculation(const RunSource& runs, const Profile& sum, std::span<LoopFinding> loops,
                       const Machine& machine) {
  const auto keyOf = [](const auto& loop) { return std::tie(loop.where, loop.ordinal); };
  std::vector<KeptSamples> samples(loops.size());
  std::vector<std::uint64_t> runsOfLoop(loops.size());
  runs([&](const Run& run) {
    const std::uint64_t tieBreaker = contentHash(run.samples.bytes);
    for (LoopSample& sample : decodeSamples(run.samples))
      if (const auto found = std::ranges::equal_range(sum.loops, keyOf(sample), {}, keyOf);
          !found.empty())
        samples[found.begin() - sum.loops.begin()].add(std::move(sample), tieBreaker);
    forEachIndex(loops.size(), [&](std::size_t index) {
      const auto own =
          std::ranges::equal_range(run.profile.loops, keyOf(sum.loops[index]), {}, keyOf);
      if (!own.empty() && own.front().iterations > 0)
        widenSpread(own.front(), runsOfLoop[index]++ == 0, loops[index]);
    });
  });

  forEachIndex(loops.size(), [&](std::size_t index) {
    LoopFinding& loop = loops[index];
    const std::vector<MatchedSample> matched = samples[index].matchedWith(loop);
    describeBehaviour(matched, loop);
    loop.longestInvocation = sum.loops[index].longestInvocation;
    loop.speculation.unevenness = unevennessOf(matched);
    loop.speculation.irrevocable = irrevocableCalls(loop);
    predict(matched, samples[index].instructions(), machine, loop);
  });
}

} // namespace dp
