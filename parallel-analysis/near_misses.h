#pragma once

#include "model/findings.h"

namespace dp {

/// The heavy loops that only a few data structures block, by falling coverage.
std::vector<NearMiss> findNearMisses(const std::vector<LoopFinding>& loops);

} // namespace dp
