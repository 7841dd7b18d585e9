// Times the statements of the regions that are running in one stream.
#pragma once

#include "parallel-analysis/observations.h"

namespace dp {

class StatementLedger {
public:
  explicit StatementLedger(ControlObservations& seen) : seen_(seen) {}

  /// The region's first statement begins.
  void begin(RegionId region, std::size_t statements, Stamp now);
  /// The innermost region goes on to its next statement.
  void advance(Stamp now);
  /// The innermost region ends. Returns its length, or 0 if it lies in another run of itself.
  std::uint64_t end(Stamp now);
  void abandon(RegionId region);

private:
  struct Activation {
    RegionId region;
    std::uint32_t statement = 0;
    std::uint32_t level = 0; ///< Of recursion.
    std::uint32_t outer;     ///< The next run of the same region down the stack, or kNone.
    Stamp start;
    Stamp statementStart;
    std::uint64_t longestStatement = 0;
    /// The runs of the region that the current statement has led to, and their length.
    std::uint64_t calls = 0;
    std::uint64_t inCalls = 0;
  };

  struct RegionState {
    std::uint32_t innermost = kNone;
    std::uint32_t runs = 0;
  };

  void endStatement(Activation& activation, Stamp now);

  ControlObservations& seen_;
  std::vector<Activation> stack_;
  std::vector<RegionState> regions_;
};

} // namespace dp
