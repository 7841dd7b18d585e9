#include "parallel-analysis/window_collector.h"

#include "model/speculation.h"
#include "parallel-analysis/window_planner.h"

#include <numeric>

namespace dp {
namespace {

/// A loop with more flows than this keeps fewer windows, down to kFewestWindows.
constexpr std::size_t kMostFlows = 8192;
constexpr std::size_t kFewestWindows = 4;

double shareOf(std::uint64_t offset, std::uint64_t length) {
  return offset >= length ? 1 : static_cast<double>(offset) / static_cast<double>(length);
}

bool isKept(std::uint64_t window, unsigned thinning) {
  return window == windowKept(thinning, window >> thinning);
}

} // namespace

/// A counting sort, since each shard has added its sightings in turn.
void WindowCollector::groupSightings(const Batch& batch) {
  const Watch& watch = batch.watch;
  growTo(watchedIndex_, batch.iterations.size());
  const auto indexOf = [&](const Iteration* iteration) -> std::uint32_t& {
    return watchedIndex_[iteration - batch.iterations.data()];
  };
  for (std::uint32_t index = 0; index < watch.iterations.size(); ++index)
    indexOf(watch.iterations[index].iteration) = index;
  groupEnds_.assign(watch.iterations.size() + 1, 0);
  for (const Sighting& sighting : watch.sightings) ++groupEnds_[indexOf(sighting.carrier) + 1];
  std::partial_sum(groupEnds_.begin(), groupEnds_.end(), groupEnds_.begin());
  grouped_.resize(watch.sightings.size());
  for (const Sighting& sighting : watch.sightings)
    grouped_[groupEnds_[indexOf(sighting.carrier)]++] = &sighting;
}

void WindowCollector::add(Running& running, const Sighting& sighting) {
  const Flow flow{0, sighting.dependence, sighting.distance, sighting.source, sighting.sink};
  std::uint32_t& index = growTo(dependences_, flow.dependence).endsIndex;
  std::vector<Ends>& all = running.ends;
  const auto isOwn = [&](const Ends& ends) {
    return ends.flows.firstRead().dependence == flow.dependence;
  };
  if (index >= all.size() || !isOwn(all[index])) {
    // Only another running iteration of the same loop can have taken the index.
    if (loops_[sighting.carrier->invocation->loop].recurses)
      index = std::ranges::find_if(all, isOwn) - all.begin();
    else
      index = all.size();
  }
  if (index == all.size()) return all.push_back({CriticalFlows(flow), sighting.sourceLength});
  all[index].flows.add(flow);
  if (all[index].flows.lastWrite() == flow) all[index].sourceLength = sighting.sourceLength;
}

void WindowCollector::begin(Running& running, const WatchedIteration& watched) {
  const Iteration& iteration = *watched.iteration;
  running.window = watched.window;
  running.iteration = {.opensInvocation = iteration.start == iteration.loopStart};
  running.ends.clear();
  running.probe.reset();
  LoopState& loop = growTo(loops_, iteration.invocation->loop);
  loop.recurses |= loop.running++ > 0;
  if (watched.window < loop.windowsBegun) return;
  loop.windowsBegun = watched.window + 1;
  thin(loop, watched.thinning);
  if (!isKept(watched.window, loop.thinning)) return;
  loop.windows[watched.window].iterations.reserve(kWindowIterations);
  running.probe.emplace(iteration.start);
}

void WindowCollector::thin(LoopState& loop, unsigned least) {
  const auto isTooLarge = [&] {
    std::size_t flows = 0;
    for (const auto& [number, window] : loop.windows) flows += window.flows.size();
    return flows > kMostFlows && loop.windows.size() >= 2 * kFewestWindows;
  };
  while (loop.thinning < least || isTooLarge()) {
    ++loop.thinning;
    std::erase_if(loop.windows,
                  [&](const auto& window) { return !isKept(window.first, loop.thinning); });
  }
}

void WindowCollector::addToWindow(Window& window, const Running& running, Stamp invocation) {
  const std::size_t firstFlow = window.flows.size();
  for (const Ends& ends : running.ends) {
    const Flow& nearest = ends.flows.lastWrite();
    std::optional<DependenceKind>& kind = dependences_[nearest.dependence].kind;
    if (!kind) kind = program_.kindOf(nearest.dependence);
    if (kind == DependenceKind::Raw) ends.flows.appendTo(window.flows);
    if (kind != DependenceKind::War)
      window.distances.emplace_back(nearest.dependence, distanceBucket(nearest.distance));
  }
  for (Flow& flow : std::span(window.flows).subspan(firstFlow))
    flow.iteration = window.iterations.size();
  window.iterations.push_back(running.iteration);
  // Under recursion, invocations take turns.
  const Stamp before = std::exchange(window.latestInvocation, invocation);
  window.iterations.back().opensInvocation |= before != 0 && before != invocation;
}

void WindowCollector::finish(Running& running, const WatchedIteration& watched) {
  const Iteration& iteration = *watched.iteration;
  LoopState& loop = loops_[iteration.invocation->loop];
  --loop.running;
  const std::uint64_t whole = timeOf(watched.end) - timeOf(iteration.start);
  const std::uint64_t length = running.iteration.length = whole / running.iteration.copies;
  const bool last = watched.end == iteration.invocation->end;
  const unsigned middle = last || running.iteration.opensInvocation ? 0 : 1;
  loop.middleIterations += middle;
  if (last) loop.exitOffset = std::max(loop.exitOffset, length);
  for (const auto& [flows, sourceLength] : running.ends) {
    DependenceState& state = dependences_[flows.firstRead().dependence];
    ++state.iterations;
    state.middleIterations += middle;
    state.sinkShares += shareOf(flows.firstRead().sink, length);
    // The source's iteration may span the many that it stands for, but they are all alike.
    state.sourceShares +=
        shareOf(flows.lastWrite().source, loop.hasStandIns ? length : sourceLength);
  }

  const auto found = loop.windows.find(running.window);
  if (found == loop.windows.end()) return;
  Window& window = found->second;
  addToWindow(window, running, iteration.loopStart);
  if (!running.probe) return;
  window.bytesProbed = running.probe->bytesIn(whole);
  window.instructionsProbed = whole;
}

/// The end of a long invocation seldom lies in a window.
void WindowCollector::noteExits(const Batch& batch) {
  const std::span<const Iteration> iterations(batch.iterations.data(), batch.watch.iterationCount);
  for (std::uint32_t depth = 1; depth < batch.inherited; ++depth) {
    const Invocation& invocation = batch.invocations[depth];
    if (invocation.loop == kNone) continue;
    if (depth < batch.stillRunning.size() && batch.stillRunning[depth]->invocation == &invocation)
      continue;
    const Iteration* last =
        &std::ranges::lower_bound(iterations, invocation.end, {}, &Iteration::start)[-1];
    while (last->invocation->depth > depth) last = last->invocation->around;
    std::uint64_t& exit = growTo(loops_, invocation.loop).exitOffset;
    if (last->invocation == &invocation)
      exit = std::max(exit, timeOf(invocation.end) - timeOf(last->start));
  }
}

void WindowCollector::collect(const Batch& batch) {
  rhythms_.count(batch);
  noteExits(batch);
  groupSightings(batch);
  auto sighting = grouped_.begin();
  for (std::size_t index = 0; index < batch.watch.iterations.size(); ++index) {
    const WatchedIteration& watched = batch.watch.iterations[index];
    const Iteration& iteration = *watched.iteration;
    Running& running = growTo(running_, iteration.invocation->depth);
    if (&iteration >= &batch.iterations[batch.inherited]) begin(running, watched);
    const auto standIn = std::ranges::lower_bound(batch.standIns, &iteration, {},
                                                  [](const auto& entry) { return entry.first; });
    if (standIn != batch.standIns.end() && standIn->first == &iteration) {
      running.iteration.copies += standIn->second;
      loops_[iteration.invocation->loop].hasStandIns = true;
    }
    for (; sighting != grouped_.begin() + groupEnds_[index]; ++sighting) add(running, **sighting);
    if (running.probe) running.probe->scan(batch, watched.end);
    if (watched.ended) finish(running, watched);
  }
}

void WindowCollector::addWindows(StreamSample& result, const LoopState& loop) const {
  LoopSample& sample = result.sample;
  const auto indexOf = [&](DependenceId id) {
    return std::ranges::lower_bound(result.dependences, id) - result.dependences.begin();
  };
  double bytes = 0;
  std::uint64_t instructions = 0;
  for (const auto& [number, window] : loop.windows) {
    for (Flow flow : window.flows) {
      flow.iteration += sample.iterations.size();
      flow.dependence = indexOf(flow.dependence);
      sample.flows.push_back(flow);
    }
    std::ranges::copy(window.iterations, std::back_inserter(sample.iterations));
    for (const auto& [dependence, bucket] : window.distances)
      ++growTo(sample.dependences[indexOf(dependence)].distances, bucket);
    bytes += window.bytesProbed;
    instructions += window.instructionsProbed;
  }
  sample.windows = sample.iterations.size() == result.iterations ? 0 : loop.windows.size();
  sample.exitOffset = loop.exitOffset;
  if (instructions > 0)
    sample.bytesWrittenPerInstruction = bytes / static_cast<double>(instructions);
}

std::vector<StreamSample> WindowCollector::samples() {
  std::vector<StreamSample> results(loops_.size());
  dependences_.resize(std::max(dependences_.size(), rhythms_.dependences()));
  for (DependenceId id = 0; id < rhythms_.dependences(); ++id) {
    if (rhythms_.bursts(id) == 0) continue;
    const DependenceState& state = dependences_[id];
    const LoopId loop = rhythms_.loopOf(id);
    results[loop].dependences.push_back(id);
    SampledDependence& dependence = results[loop].sample.dependences.emplace_back();
    dependence.bursts = rhythms_.bursts(id);
    dependence.hitsByPhase = rhythms_.hitsByPhase(id);
    dependence.skipsSome = state.middleIterations < loops_[loop].middleIterations;
    if (state.iterations == 0) continue;
    dependence.sourceAt = state.sourceShares / static_cast<double>(state.iterations);
    dependence.sinkAt = state.sinkShares / static_cast<double>(state.iterations);
  }
  for (LoopId id = 0; id < loops_.size(); ++id) {
    if (loops_[id].windowsBegun == 0) continue;
    results[id].loop = id;
    results[id].iterations = rhythms_.iterations(id);
    results[id].sample.iterationsByPhase = rhythms_.iterationsByPhase(id);
    addWindows(results[id], loops_[id]);
  }
  std::erase_if(results, [](const StreamSample& result) { return result.iterations == 0; });
  return results;
}

} // namespace dp
