// A later sink matters only if its source is later too. Sources are rounded up to a grid, so that a
// sweep over an array costs a few dozen sightings, and the same ones however the pages are sharded.
#include "parallel-analysis/watch.h"

#include "model/facts.h"
#include "model/loop_sample.h"

#include <bit>

namespace dp {
namespace {

std::uint32_t distanceOf(Stamp source, const Iteration& carrier) {
  if (source >= carrier.previousStart) return 1;
  std::uint32_t tooNear = 1;
  for (std::uint32_t step = std::bit_floor(std::min<std::uint64_t>(
           carrier.logIndex,
           source >= carrier.startBefore(kMaxCores) ? kMaxCores : kExactDistance));
       step > 0; step /= 2)
    tooNear += source < carrier.startBefore(tooNear + step) ? step : 0;
  return tooNear + 1;
}

/// By at most an eighth of itself, and one grain of the iteration.
std::uint64_t roundedUp(std::uint64_t offset, std::uint64_t length) {
  const std::uint64_t grain = std::bit_floor(std::min(offset / 8, length / kSourceGrains) | 1U);
  return std::min(offset | (grain - 1), length);
}

} // namespace

TimeSpan SightingLog::note(Watch& watch, DependenceId dependence, Stamp source, Stamp sink,
                           const Iteration& carrier, TimeSpan alike) {
  if (dependence == kNone) return alike;
  const std::uint32_t distance = distanceOf(source, carrier);
  const std::uint32_t slot = dependence * 67 + std::min(distance, kMaxCores + 1);
  Noted& noted = noted_[slot % noted_.size()];
  if (noted.carrier != carrier.start || noted.dependence != dependence ||
      source < noted.covered.from || source >= noted.covered.until) {
    const Stamp from = std::max(carrier.startBefore(distance), carrier.loopStart);
    const Stamp until = carrier.startBefore(distance - 1);
    const std::uint64_t length = timeOf(until) - timeOf(from);
    const std::uint64_t offset = roundedUp(timeOf(source) - timeOf(from), length);
    watch.sightings.push_back(
        {&carrier, dependence, distance, offset, timeOf(sink) - timeOf(carrier.start), length});
    // Of the sources that are too far back to conflict, only the nearest is of interest.
    noted = {carrier.start,
             distance > kMaxCores ? TimeSpan{carrier.loopStart, until}
                                  : TimeSpan{from, std::min(until, from + stampAt(offset + 1))},
             dependence};
  }
  const Stamp from = std::max(alike.from, noted.covered.from);
  return {from, std::max(from, std::min(alike.until, noted.covered.until))};
}

} // namespace dp
