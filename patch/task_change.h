#pragma once

#include "patch/change.h"

namespace dp::patch {

/// Sections for the region's stages, or tasks with a cut-off if it recurses. Throws a Refusal if
/// no pragma is sure to keep the region's results.
Change changeForTasks(Workshop& workshop, const Region& region);

} // namespace dp::patch
