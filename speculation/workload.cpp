#include "speculation/workload.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace dp {
namespace {

/// Enough to fill the most cores many times over.
constexpr std::uint64_t kMostCopies = 2048;
constexpr std::uint64_t kMostAddedCopies = 4 * kMostCopies;

} // namespace

void Workload::add(const SampledIteration& iteration, std::span<const Flow> into,
                   const std::vector<bool>& counts) {
  const auto index = static_cast<std::uint32_t>(lengths.size());
  lengths.push_back(static_cast<double>(iteration.length));
  for (Flow flow : into) {
    if (!counts[flow.dependence]) continue;
    flow.iteration = index;
    flow.sink = std::min(flow.sink, iteration.length);
    // The first iterations of a window read from some that are not in the sample.
    if (flow.distance > std::min(kMaxCores, index - invocations.back().begin))
      flow.distance = kMaxCores + 1;
    else
      flow.source =
          std::min(flow.source, static_cast<std::uint64_t>(lengths[index - flow.distance]));
    flows.push_back(flow);
  }
  firstFlow.push_back(flows.size());
}

Workload::Workload(const LoopSample& sample, const std::vector<bool>& counts)
    : bytesWrittenPerInstruction(sample.bytesWrittenPerInstruction) {
  std::uint64_t added = 0;
  for (const SampledIteration& iteration : sample.iterations)
    added += std::min(iteration.copies, kMostCopies) - 1;
  // Each invocation earns its share of the budget, and is run once that pays for its copies.
  const double share = std::min(1.0, kMostAddedCopies / static_cast<double>(added + 1));
  double credit = 0;
  double work = 0;
  for (std::uint32_t begin = 0, end = 0; begin < sample.iterations.size(); begin = end) {
    double cost = 0;
    do {
      const SampledIteration& iteration = sample.iterations[end++];
      cost += static_cast<double>(std::min(iteration.copies, kMostCopies) - 1);
      work += static_cast<double>(iteration.length) * static_cast<double>(iteration.copies);
    } while (end < sample.iterations.size() && !sample.iterations[end].opensInvocation);
    credit += cost * share;
    if (cost > 0 && credit < cost / 2 && end < sample.iterations.size()) continue;
    credit -= cost;

    Invocation& invocation = invocations.emplace_back(lengths.size());
    for (std::uint32_t index = begin; index < end; ++index) {
      const auto into = std::ranges::equal_range(sample.flows, index, {}, &Flow::iteration);
      const SampledIteration& iteration = sample.iterations[index];
      for (std::uint64_t copy = 0; copy < std::min(iteration.copies, kMostCopies); ++copy)
        add(iteration, into, counts);
    }
    invocation.end = lengths.size();
    invocation.weight = std::exchange(work, 0) / std::max(1.0, workOf(invocation));
  }
}

double Workload::workOf(const Invocation& invocation) const {
  return std::accumulate(lengths.begin() + invocation.begin, lengths.begin() + invocation.end, 0.0);
}

double Workload::work() const {
  double total = 0;
  for (const Invocation& invocation : invocations) total += invocation.weight * workOf(invocation);
  return total;
}

std::vector<Segment>
formSegments(const Workload& workload, std::span<const Endpoint> endpoints,
             std::span<const std::pair<std::uint32_t, std::uint32_t>> dependences) {
  const std::vector<double>& lengths = workload.lengths;
  const auto usualOf = [&](std::pair<std::uint32_t, std::uint32_t> ends) {
    Stretch both = endpoints[ends.first].usual;
    both.include(endpoints[ends.second].usual);
    return both;
  };
  std::vector longestFirst(dependences.begin(), dependences.end());
  std::erase_if(longestFirst, [&](auto ends) { return usualOf(ends).empty(); });
  std::ranges::stable_sort(longestFirst, {},
                           [&](auto ends) { return usualOf(ends).first - usualOf(ends).last; });

  // The longest segment sets the pace, so one that sticks out of it a little is not worth its own
  // Wait and Signal.
  constexpr double kSlackInstructions = 8;
  const double mean =
      std::reduce(lengths.begin(), lengths.end()) / std::max(1.0, 1.0 * lengths.size());
  std::vector<std::pair<Stretch, std::set<std::uint32_t>>> groups;
  for (const auto& ends : longestFirst) {
    const Stretch usual = usualOf(ends);
    auto group = std::ranges::find_if(groups, [&](const auto& known) {
      const Stretch host = known.first;
      const double slack = (host.last - host.first) / 16 + kSlackInstructions / (mean + 1);
      return usual.first >= host.first - slack && usual.last <= host.last + slack;
    });
    if (group == groups.end()) group = groups.insert(group, {usual, {}});
    group->second.insert({ends.first, ends.second});
  }

  std::vector<Segment> segments;
  Segment own;
  for (const auto& [usual, members] : groups) {
    Segment& segment = segments.emplace_back(lengths.size());
    for (const std::uint32_t member : members) {
      const Endpoint& endpoint = endpoints[member];
      if (endpoint.usual.empty()) continue;
      own.assign(lengths.size(), {});
      for (const auto& [iteration, stretch] : endpoint.seen) own[iteration].include(stretch);
      for (std::size_t index = 0; index < lengths.size(); ++index)
        segment[index].include(own[index].empty() ? Stretch{endpoint.usual.first * lengths[index],
                                                            endpoint.usual.last * lengths[index]}
                                                  : own[index]);
    }
  }
  return segments;
}

} // namespace dp
