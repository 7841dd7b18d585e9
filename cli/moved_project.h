#pragma once

#include "cli/run_store.h"

namespace dp::cli {

/// If the run was made in another copy of this project, gives it the paths of this one. The copy is
/// known by a source in the current folder, or else by a translation unit of `build`.
/// Returns false if the run has nothing to do with either.
bool moveIntoProject(Run& run, const ProfiledBuild& build);

} // namespace dp::cli
