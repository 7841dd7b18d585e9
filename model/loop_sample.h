// The timing of some of a loop's iterations, which is what the execution models run. Lengths and
// offsets count instructions.
#pragma once

#include "model/terms.h"

#include <tuple>
#include <vector>

namespace dp {

/// The most cores that are modelled. Iterations further apart never run at the same time.
inline constexpr std::uint32_t kMaxCores = 64;

/// A source's offset may be rounded up by one such part of its iteration, times its distance.
inline constexpr std::uint32_t kSourceGrains = 32;

struct SampledIteration {
  std::uint64_t length = 0;
  std::uint64_t copies = 1; ///< How many consecutive iterations like it this one stands for.
  bool opensInvocation = false;

  auto fields() { return std::tie(length, copies, opensInvocation); }
};

/// A value that one iteration wrote and a later one read.
struct Flow {
  std::uint32_t iteration = 0; ///< The reader, as an index of the sample.
  std::uint32_t dependence = 0;
  std::uint32_t distance = 0;
  std::uint64_t source = 0; ///< The write's offset in its iteration.
  std::uint64_t sink = 0;

  auto fields() { return std::tie(iteration, dependence, distance, source, sink); }
  auto operator<=>(const Flow&) const = default;
};

/// Of one dependence's flows into one iteration, those that matter to a schedule: the first read;
/// and at the least distance, the first read, the last write, and the write that is furthest past
/// its read. The order in which they are added has no effect.
class CriticalFlows {
public:
  explicit CriticalFlows(const Flow& flow) : flows_{flow, flow, flow, flow} {}

  void add(const Flow& flow);
  void appendTo(std::vector<Flow>& flows) const;
  [[nodiscard]] const Flow& firstRead() const { return flows_[0]; }
  [[nodiscard]] const Flow& lastWrite() const { return flows_[3]; }

private:
  std::array<Flow, 4> flows_;
};

struct SampledDependence {
  DependenceKind kind{};
  std::string variable;
  Location sourceLine; ///< Empty for a WAR.
  Location sinkLine;
  /// Where its last source and its first sink usually fall, as shares of their iterations. The
  /// defaults are the worst case, for a dependence that no window met.
  double sourceAt = 1;
  double sinkAt = 0;
  std::vector<std::uint32_t> distances; ///< Iterations in the windows, by distanceBucket.
  bool skipsSome = false; ///< A window had an iteration without it, in mid-invocation.
  /// These count all iterations, in windows or not.
  std::uint64_t bursts = 0;
  std::vector<std::uint64_t> hitsByPhase;

  auto fields() {
    return std::tie(kind, variable, sourceLine, sinkLine, sourceAt, sinkAt, distances, skipsSome,
                    bursts, hitsByPhase);
  }
};

/// One copy of a loop, in one thread of one run.
struct LoopSample {
  Location where;
  std::uint32_t ordinal = 0;
  std::uint64_t instructions = 0; ///< Of all the iterations that it is a sample of.
  std::vector<std::uint64_t> iterationsByPhase;
  std::vector<SampledDependence> dependences;

  std::uint32_t windows = 0; ///< 0 if they hold every iteration.
  /// The windows, end to end, as if nothing lay between them. Empty for a cold loop.
  std::vector<SampledIteration> iterations;
  std::vector<Flow> flows; ///< In the order of their iterations.
  /// The longest final iteration seen of any invocation; 0 if none was.
  std::uint64_t exitOffset = 0;
  double bytesWrittenPerInstruction = 0; ///< Counting each byte once in an iteration.

  auto fields() {
    return std::tie(where, ordinal, instructions, iterationsByPhase, dependences, windows,
                    iterations, flows, exitOffset, bytesWrittenPerInstruction);
  }
};

/// A run's samples. They name files by index, so that the paths can be changed from outside.
struct StoredSamples {
  std::vector<std::string> files;
  std::string bytes;
};

StoredSamples encodeSamples(std::vector<LoopSample> samples);
/// Leaves out samples that are in another release's layout, or make no sense: no verdict rests on
/// them.
std::vector<LoopSample> decodeSamples(const StoredSamples& stored);

/// Of each 2^`level` successive windows, one is kept. This gives the one for `block`. It is among
/// those kept at the level below, and is drawn by a hash, so that no period of the loop's can hide.
std::uint64_t windowKept(unsigned level, std::uint64_t block);

} // namespace dp
