// What the execution models run: iterations with their lengths, and what passes between them.
// Default runs and stored traces both end here.
#pragma once

#include "model/loop_sample.h"

#include <span>

namespace dp {

struct Workload {
  struct Invocation {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    double weight = 1; ///< How many times its work it stands for.
  };

  /// Leaves out the flows of the dependences that `counts` does not mark. Long rows of copies are
  /// shortened, and then some invocations may be dropped.
  Workload(const LoopSample& sample, const std::vector<bool>& counts);

  [[nodiscard]] std::span<const Flow> flowsInto(std::uint32_t iteration) const {
    return {flows.data() + firstFlow[iteration], flows.data() + firstFlow[iteration + 1]};
  }
  [[nodiscard]] double workOf(const Invocation& invocation) const;
  /// The time that one core takes, with the weights.
  [[nodiscard]] double work() const;

  std::vector<double> lengths;
  std::vector<Invocation> invocations;
  /// Those within kMaxCores have both ends inside iterations of one invocation. Any other has a
  /// greater distance, and no source.
  std::vector<Flow> flows;
  std::vector<std::uint32_t> firstFlow{0};
  double bytesWrittenPerInstruction = 0;

private:
  void add(const SampledIteration& iteration, std::span<const Flow> into,
           const std::vector<bool>& counts);
};

/// Offsets in one iteration. Empty unless `first <= last`.
struct Stretch {
  double first = 1e300;
  double last = -1;

  [[nodiscard]] bool empty() const { return first > last; }
  void include(Stretch other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
};

/// One end of a dependence: some instructions, and when they run.
struct Endpoint {
  /// As shares of an iteration's length. An iteration in which they were not seen must still get
  /// this far before it knows.
  Stretch usual;
  std::vector<std::pair<std::uint32_t, Stretch>> seen; ///< By iteration.
};

/// A sequential segment, as its stretch of each iteration.
using Segment = std::vector<Stretch>;

/// A segment spans both ends of each dependence. Those that nearly coincide share one.
std::vector<Segment>
formSegments(const Workload& workload, std::span<const Endpoint> endpoints,
             std::span<const std::pair<std::uint32_t, std::uint32_t>> dependences);

} // namespace dp
