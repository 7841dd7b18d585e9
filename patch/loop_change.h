#pragma once

#include "patch/change.h"

namespace dp::patch {

/// A `parallel for`; for a sequential loop, one with an `ordered` block, and for one that needs
/// renaming, one with scratch space. Throws a Refusal if no pragma is sure to keep the loop's
/// results.
Change changeForLoop(Workshop& workshop, const LoopFinding& loop);

/// The finding's own words for what blocks the loop.
Refusal blockedLoop(const Findings& findings, const LoopFinding& loop);

} // namespace dp::patch
