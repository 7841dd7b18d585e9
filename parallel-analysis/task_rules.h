#pragma once

#include "model/findings.h"
#include "model/profile.h"

namespace dp {

/// The CU graph of each region that was followed throughout, with its tasks and any pipeline,
/// heaviest first. `loops` are the findings for the profile's loops, in their order. `forkJoin` is
/// what a fork and its join cost, in instructions.
std::vector<Region> judgeRegions(const Profile& profile, const std::vector<LoopFinding>& loops,
                                 double forkJoin);

} // namespace dp
