#include "parallel-analysis/sample_builder.h"

namespace dp {
namespace {

constexpr std::size_t kMostStreams = 4;
constexpr std::size_t kHotLoops = 100;

auto identityOf(const SampledDependence& dependence) {
  return std::tie(dependence.kind, dependence.variable, dependence.sourceLine, dependence.sinkLine);
}

/// Ids depend on which shard met a dependence first, and the result must not.
void nameDependences(StreamSample& found, const Program& program) {
  LoopSample& sample = found.sample;
  for (std::size_t index = 0; index < found.dependences.size(); ++index) {
    const DependenceKey& key = program.dependences[found.dependences[index]];
    SampledDependence& dependence = sample.dependences[index];
    dependence.kind = key.kind;
    dependence.variable = key.variable;
    dependence.sourceLine = key.sourceLine;
    dependence.sinkLine = key.sinkLine;
  }
  const std::vector<SampledDependence> byId = sample.dependences;
  std::ranges::sort(sample.dependences, {}, identityOf);
  std::vector<std::uint32_t> places;
  for (const SampledDependence& dependence : byId)
    places.push_back(
        std::ranges::lower_bound(sample.dependences, identityOf(dependence), {}, identityOf) -
        sample.dependences.begin());
  for (Flow& flow : sample.flows) flow.dependence = places[flow.dependence];
  std::ranges::sort(sample.flows);
}

} // namespace

void SampleBuilder::add(std::vector<StreamSample> ofStream) {
  for (StreamSample& sample : ofStream) {
    std::vector<StreamSample>& known = samples_[sample.loop];
    known.push_back(std::move(sample));
    if (known.size() > kMostStreams)
      known.erase(std::ranges::min_element(known, {}, &StreamSample::iterations));
  }
}

StoredSamples SampleBuilder::build(const Program& program, const ControlObservations& control) {
  std::vector<LoopId> hottestFirst;
  // The iterations of a solved loop that the shards saw were made up.
  for (const auto& [id, streams] : samples_)
    if (!control.loops[id].solved) hottestFirst.push_back(id);
  std::ranges::stable_sort(hottestFirst, std::greater(),
                           [&](LoopId id) { return control.loops[id].instructions; });
  std::vector<LoopSample> samples;
  for (std::size_t rank = 0; rank < hottestFirst.size(); ++rank) {
    const LoopId id = hottestFirst[rank];
    const LinkedLoop& loop = program.loops[id];
    double iterations = 0;
    for (const StreamSample& found : samples_[id])
      iterations += static_cast<double>(found.iterations);
    for (StreamSample& found : samples_[id]) {
      LoopSample& sample = found.sample;
      if (rank >= kHotLoops) {
        sample.iterations.clear();
        sample.flows.clear();
      }
      nameDependences(found, program);
      sample.where = loop.module->locate(loop->place);
      sample.ordinal = loop->ordinal;
      sample.instructions =
          static_cast<std::uint64_t>(static_cast<double>(found.iterations) / iterations *
                                     static_cast<double>(control.loops[id].instructions));
      samples.push_back(std::move(sample));
    }
  }
  return encodeSamples(std::move(samples));
}

} // namespace dp
