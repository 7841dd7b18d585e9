// The statistics of a loop's dependences, which need no machine.
#pragma once

#include "speculation/loop_model.h"

namespace dp {

struct MatchedSample {
  const LoopSample* sample = nullptr;
  ReportedAs reported;
};

/// Fills in the rhythms, the distances and the loop's shares. The heaviest sample comes first.
void describeBehaviour(std::span<const MatchedSample> samples, LoopFinding& loop);

} // namespace dp
