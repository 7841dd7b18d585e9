#include "model/loop_sample.h"

#include "model/archive.h"
#include "model/files.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace dp {
namespace {

constexpr std::uint64_t kSampleFormat = 1;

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
  const auto isShare = [](double value) { return value >= 0 && value <= 1; };
  const auto isSound = [&](const SampledDependence& dependence) {
    return dependence.hitsByPhase.size() == sample.iterationsByPhase.size() &&
           dependence.bursts > 0 && isShare(dependence.sourceAt) && isShare(dependence.sinkAt);
  };
  return std::ranges::all_of(sample.flows, fits) &&
         std::ranges::all_of(sample.dependences, isSound) &&
         std::isfinite(sample.bytesWrittenPerInstruction) &&
         sample.bytesWrittenPerInstruction >= 0 &&
         std::ranges::count(sample.iterations, 0U, &SampledIteration::copies) == 0;
}

} // namespace

void CriticalFlows::add(const Flow& flow) {
  const auto keepLeast = [&](Flow& kept, auto key) {
    if (key(flow) < key(kept)) kept = flow;
  };
  keepLeast(flows_[0], [](const Flow& f) { return std::tuple(f.sink, f.distance, ~f.source); });
  keepLeast(flows_[1], [](const Flow& f) { return std::tuple(f.distance, f.sink, ~f.source); });
  keepLeast(flows_[2], [](const Flow& f) {
    return std::tuple(f.distance, static_cast<std::int64_t>(f.sink - f.source), f.sink);
  });
  keepLeast(flows_[3], [](const Flow& f) { return std::tuple(f.distance, ~f.source, f.sink); });
}

void CriticalFlows::appendTo(std::vector<Flow>& flows) const {
  std::ranges::unique_copy(flows_, std::back_inserter(flows));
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
