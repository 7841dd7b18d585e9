// Finds, in the text, the scratch space that makes a loop `needs-renaming`.
#pragma once

#include "patch/loop_site.h"

namespace dp::patch {

/// The variables through which its iterations reuse storage. Throws a Refusal if some is data.
std::set<std::int32_t> scratchVariables(const Workshop& workshop, const LoopSite& site);

/// Throws a Refusal if some code may read what the loop leaves in storage that these variables
/// hold, whether or not the program's output would show that.
void checkNoLaterReader(const Workshop& workshop, const LoopSite& site,
                        const std::set<std::int32_t>& holders);

} // namespace dp::patch
