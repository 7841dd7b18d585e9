#pragma once

#include "parallel-analysis/program.h"

namespace dp {

/// A module cannot tell what another does with an address that it passes. Once all have loaded,
/// this moves from `keptIn` to `lentIn` the calls whose callee is known to drop it, and takes them
/// off `passedIn`.
void settlePassedAddresses(Program& program);

} // namespace dp
