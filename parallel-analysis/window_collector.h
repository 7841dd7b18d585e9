// Gathers the watched iterations of one stream and their sightings into a sample of each loop.
#pragma once

#include "model/loop_sample.h"
#include "parallel-analysis/program.h"
#include "parallel-analysis/rhythms.h"
#include "parallel-analysis/write_probe.h"

#include <optional>

namespace dp {

/// A loop's sample, with its dependences still known by their ids.
struct StreamSample {
  LoopId loop = 0;
  std::uint64_t iterations = 0;
  std::vector<DependenceId> dependences; ///< Those of `sample`.
  LoopSample sample;
};

class WindowCollector {
public:
  explicit WindowCollector(Program& program) : program_(program) {}

  /// Once all shards have seen the batch.
  void collect(const Batch& batch);
  /// The stream has ended.
  [[nodiscard]] std::vector<StreamSample> samples();

private:
  struct Ends {
    CriticalFlows flows;
    std::uint64_t sourceLength = 0; ///< Of the iteration with the last write.
  };

  struct Running {
    std::uint64_t window = 0;
    SampledIteration iteration;
    std::vector<Ends> ends;
    std::optional<WriteProbe> probe;
  };

  struct Window {
    std::vector<SampledIteration> iterations;
    std::vector<Flow> flows;
    /// A dependence and a distanceBucket, for each iteration that it hit.
    std::vector<std::pair<DependenceId, std::uint8_t>> distances;
    Stamp latestInvocation = 0;
    double bytesProbed = 0;
    std::uint64_t instructionsProbed = 0;
  };

  struct LoopState {
    std::map<std::uint64_t, Window> windows;
    std::uint64_t windowsBegun = 0; ///< One more than the number of the latest.
    unsigned thinning = 0;
    std::uint64_t exitOffset = 0;
    std::uint64_t middleIterations = 0; ///< Watched, and neither first nor last.
    std::uint32_t running = 0;          ///< Watched iterations.
    bool recurses = false;
    bool hasStandIns = false;
  };

  struct DependenceState {
    std::optional<DependenceKind> kind;
    std::uint32_t endsIndex = 0; ///< A guess at its place in Running::ends.
    std::uint64_t iterations = 0;
    std::uint64_t middleIterations = 0;
    double sourceShares = 0;
    double sinkShares = 0;
  };

  void groupSightings(const Batch& batch);
  void add(Running& running, const Sighting& sighting);
  void begin(Running& running, const WatchedIteration& watched);
  void finish(Running& running, const WatchedIteration& watched);
  void addToWindow(Window& window, const Running& running, Stamp invocation);
  void noteExits(const Batch& batch);
  static void thin(LoopState& loop, unsigned least);
  void addWindows(StreamSample& result, const LoopState& loop) const;

  Program& program_;
  Rhythms rhythms_;
  std::vector<LoopState> loops_;
  std::vector<DependenceState> dependences_;
  std::vector<Running> running_; ///< By depth.
  /// The batch's sightings in the order of their iterations, and where each iteration's end.
  std::vector<const Sighting*> grouped_;
  std::vector<std::uint32_t> groupEnds_;
  std::vector<std::uint32_t> watchedIndex_; ///< By the iteration's place in the batch.
};

} // namespace dp
