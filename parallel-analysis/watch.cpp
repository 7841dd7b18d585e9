// Sources are rounded up to a grid, so that a sweep over an array costs a few dozen sightings, and
// the same ones however the pages are sharded.
#include "parallel-analysis/watch.h"

#include "model/loop_sample.h"

#include <bit>

namespace dp {
namespace {

std::uint32_t distanceOf(Stamp source, const Iteration& carrier) {
  if (source >= carrier.previousStart) return 1;
  std::uint32_t tooNear = 1;
  for (std::uint32_t step = std::bit_floor(std::min<std::uint32_t>(
           carrier.position,
           source >= carrier.startBefore(kMaxCores) ? kMaxCores : kExactDistance));
       step > 0; step /= 2)
    tooNear += source < carrier.startBefore(tooNear + step) ? step : 0;
  return tooNear + 1;
}

/// The grid is finer near the iteration's start, where a short segment may end. It is coarser by
/// the distance, since the error is shared by as many iterations.
std::uint64_t roundedUp(std::uint64_t offset, std::uint64_t length, std::uint32_t distance) {
  constexpr std::uint64_t kFinestGrains = 512;
  const std::uint64_t grain =
      std::clamp(offset / 8, length / kFinestGrains, length / kSourceGrains);
  return std::min(
      offset | (std::bit_floor(grain | 1U) * std::bit_floor(std::min(distance, 8U)) - 1), length);
}

} // namespace

Stamp SightingLog::report(Watch& watch, DependenceId dependence, Stamp source, Stamp sink,
                          const Iteration& carrier) {
  const std::uint32_t distance = distanceOf(source, carrier);
  const Stamp from = std::max(carrier.startBefore(distance), carrier.loopStart);
  const Stamp until = carrier.startBefore(distance - 1);
  const std::uint64_t length = timeOf(until) - timeOf(from);
  const std::uint64_t offset = roundedUp(timeOf(source) - timeOf(from), length, distance);
  watch.sightings.push_back(
      {&carrier, dependence, distance, offset, timeOf(sink) - timeOf(carrier.start), length});
  return std::min(until, from + stampAt(offset + 1));
}

} // namespace dp
