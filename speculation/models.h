// The execution models. Each is deterministic, and gives the time that a workload takes, without
// the fork and join of its invocations.
#pragma once

#include "speculation/machine.h"
#include "speculation/workload.h"

#include <optional>

namespace dp {

/// Iterations are dealt to the cores in blocks or in turn, whichever is quicker. Ignores flows.
double doallTime(const Workload& workload, unsigned cores);

/// Each iteration runs its instructions in order, and waits for nothing but the values that it
/// reads. No schedule on `cores` can be quicker.
class DataflowLimit {
public:
  explicit DataflowLimit(const Workload& workload);
  [[nodiscard]] double time(unsigned cores) const;

private:
  std::vector<std::pair<double, double>> workAndPath_; ///< Of each invocation, with its weight.
};

/// DOACROSS has segments and no speculation, TLS the reverse, and the hybrid both.
struct Policy {
  std::span<const Segment> segments;
  bool speculates = false;
  /// By dependence: its sinks cannot be rolled back, so they wait until their iteration is oldest.
  std::vector<bool> irrevocable;
  /// The offset by which an iteration knows that the loop goes on, unless that is known from the
  /// start. Without speculation the next one waits for it.
  std::optional<double> exitOffset;
};

struct Outcome {
  double time = 0;
  /// Shares of the iterations.
  double aborts = 0;
  double overflows = 0;
  std::vector<double> abortsBy; ///< By dependence.
};

/// Iterations are dealt round the machine's cores. A segment waits for the previous iteration's.
/// Speculative iterations start and commit in order; one that reads a value too early is squashed
/// when that value is written, and starts again, and so do all after it.
Outcome runInOrder(const Workload& workload, const Policy& policy, const Machine& machine);

} // namespace dp
