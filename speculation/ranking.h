#pragma once

#include "model/findings.h"

namespace dp {

/// Sorts by the share of the run that each loop could save, and the rest by their coverage.
void rankLoops(std::vector<LoopFinding>& loops);

} // namespace dp
