// The runs that are stored in the results folder, one file each.
#pragma once

#include "model/profile.h"

namespace dp::cli {

/// Makes the folder, so that a place that cannot be written fails before the program runs.
void prepareRunStore();

void storeRun(const Run& run);

/// The latest run and the earlier ones of the same build, oldest first. Throws if there are none.
std::vector<Run> loadRuns();

} // namespace dp::cli
