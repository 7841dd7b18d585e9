#include "model/loop_sample.h"

#include "model/archive.h"
#include "model/files.h"

#include <algorithm>
#include <functional>
#include <map>
#include <span>

namespace dp {
namespace {

constexpr std::uint64_t kSampleFormat = 1;

auto groupOf(const Flow& flow) {
  return std::tuple(flow.iteration, flow.dependence, std::min(flow.distance, kMaxCores + 1));
}

/// Among equals the earlier read and the later write win, so the order of the flows has no effect.
std::array<Flow, 3> criticalOf(std::span<const Flow> group) {
  const auto best = [&](auto key) { return std::ranges::min(group, {}, key); };
  Flow first = best([](const Flow& flow) { return std::pair(flow.sink, ~flow.source); });
  if (first.distance > kMaxCores) {
    first.distance = group.front().distance;
    first.source = 0;
    return {first, first, first};
  }
  const Flow worst = best([](const Flow& flow) {
    return std::pair(static_cast<std::int64_t>(flow.sink - flow.source), flow.sink);
  });
  return {first, worst, best([](const Flow& flow) { return std::pair(~flow.source, flow.sink); })};
}

void forEachFile(std::vector<LoopSample>& samples, auto visit) {
  for (LoopSample& sample : samples) {
    visit(sample.where.file);
    for (SampledDependence& dependence : sample.dependences) {
      visit(dependence.sourceLine.file);
      visit(dependence.sinkLine.file);
    }
  }
}

bool makesSense(const LoopSample& sample) {
  const auto fits = [&](const Flow& flow) {
    return flow.iteration < sample.iterations.size() &&
           flow.dependence < sample.dependences.size() && flow.distance > 0;
  };
  const auto hasEveryPhase = [&](const SampledDependence& dependence) {
    return dependence.hitsByPhase.size() == sample.iterationsByPhase.size();
  };
  return std::ranges::all_of(sample.flows, fits) &&
         std::ranges::all_of(sample.dependences, hasEveryPhase) &&
         std::ranges::count(sample.iterations, 0U, &SampledIteration::copies) == 0;
}

} // namespace

void keepCriticalFlows(std::vector<Flow>& flows) {
  std::ranges::sort(flows);
  auto kept = flows.begin();
  for (auto begin = flows.begin(); begin != flows.end();) {
    const auto end = std::find_if(
        begin, flows.end(), [&](const Flow& flow) { return groupOf(flow) != groupOf(*begin); });
    kept = std::ranges::unique_copy(criticalOf({begin, end}), kept).out;
    begin = end;
  }
  flows.erase(kept, flows.end());
}

StoredSamples encodeSamples(std::vector<LoopSample> samples) {
  StoredSamples stored;
  std::map<std::string, std::size_t> indexes;
  forEachFile(samples, [&](std::string& file) {
    const auto [known, isNew] = indexes.try_emplace(file, stored.files.size());
    if (isNew) stored.files.push_back(file);
    file = std::to_string(known->second);
  });
  stored.bytes = archived(kSampleFormat, samples);
  return stored;
}

std::vector<LoopSample> decodeSamples(const StoredSamples& stored) try {
  std::vector<LoopSample> samples;
  if (!stored.bytes.empty()) unarchiveTagged(stored.bytes, kSampleFormat, samples);
  std::erase_if(samples, std::not_fn(makesSense));
  forEachFile(samples, [&](std::string& file) { file = stored.files.at(std::stoul(file)); });
  return samples;
} catch (const std::exception&) {
  return {};
}

std::uint64_t windowKept(unsigned level, std::uint64_t block) {
  for (; level > 0; --level) {
    const std::uint64_t key[] = {level, block};
    block = 2 * block + (contentHash({reinterpret_cast<const char*>(key), sizeof key}) & 1U);
  }
  return block;
}

} // namespace dp
