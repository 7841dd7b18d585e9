#pragma once

#include "model/findings.h"

namespace dp {

/// Flags a sequential loop whose true dependences are rare or far apart.
Speculation assessSpeculation(const LoopFinding& loop);

} // namespace dp
