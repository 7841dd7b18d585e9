// In the windows of a loop, the shards also report where in their iterations the two ends of each
// dependence fall. A watched iteration has a bit set in its loop key. That makes it miss what the
// sites have learnt, so the inline path needs no test of its own.
#pragma once

#include "model/facts.h"
#include "parallel-analysis/regions.h"

#include <algorithm>
#include <vector>

namespace dp {

inline constexpr std::uint64_t kWatchedBit = 1;

inline bool isWatched(const Iteration& iteration) { return (iteration.loopKey & kWatchedBit) != 0; }

struct WatchedIteration {
  const Iteration* iteration;
  std::uint64_t window; ///< Unused if it began in an earlier batch.
  Stamp end;            ///< Or the batch's end.
  bool ended;
  std::uint8_t thinning; ///< One in 2^this many of its loop's windows is to be kept.
};

struct Sighting {
  const Iteration* carrier;
  DependenceId dependence;
  std::uint32_t distance;
  std::uint64_t source; ///< Its offset in its iteration, rounded up.
  std::uint64_t sink;
  std::uint64_t sourceLength; ///< Of its iteration.
};

/// A batch's share of the windows.
struct Watch {
  struct Loop {
    LoopId id;
    /// The number, among all of the loop's iterations, of the first in this batch.
    std::uint64_t firstNumber = 0;
    std::uint32_t inherited = 0;
  };

  std::vector<Loop> loops;        ///< By Invocation::tally.
  std::size_t iterationCount = 0; ///< Of the batch's, watched or not.
  std::vector<WatchedIteration> iterations;
  std::vector<Sighting> sightings;
};

/// One shard's writer of sightings. A sink is reported only if its source is later than all that
/// its dependence has had in this iteration, since an older one holds the iteration back less.
class SightingLog {
public:
  /// `alike` are the sources that would tell the profile nothing more in this iteration. Returns
  /// those of them that would tell the models nothing more either.
  [[gnu::always_inline]] TimeSpan note(Watch& watch, DependenceId dependence, Stamp source,
                                       Stamp sink, const Iteration& carrier, TimeSpan alike) {
    if (dependence == kNone) return alike;
    Noted& noted = noted_[dependence % noted_.size()];
    if (noted.carrier != carrier.start || noted.dependence != dependence || source >= noted.until)
      noted = {carrier.start, report(watch, dependence, source, sink, carrier), dependence};
    return {alike.from, std::min(alike.until, noted.until)};
  }

private:
  struct Noted {
    Stamp carrier = 0;
    Stamp until = 0;
    DependenceId dependence = 0;
  };

  /// Returns the first source that the sighting does not stand for.
  static Stamp report(Watch& watch, DependenceId dependence, Stamp source, Stamp sink,
                      const Iteration& carrier);

  std::array<Noted, 1024> noted_;
};

} // namespace dp
