#pragma once

#include "model/findings.h"
#include "model/profile.h"

namespace dp {

/// Gives each loop its verdict and its clauses, in the profile's order.
std::vector<LoopFinding> judgeLoops(const Profile& profile);

} // namespace dp
