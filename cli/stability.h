#pragma once

#include "model/findings.h"
#include "model/profile.h"

#include <span>

namespace dp::cli {

/// Judges each run by itself, and fills in what they say of the loops. `loops` are the findings for
/// those of `sum`, in their order.
void compareRuns(std::span<const Run> runs, const Profile& sum, std::vector<LoopFinding>& loops);

} // namespace dp::cli
