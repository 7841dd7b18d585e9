#pragma once

#include "model/ddg.h"
#include "speculation/loop_trace.h"

namespace dp {

/// Every pair of nodes that touched one byte of memory in different iterations of one invocation,
/// with at least one writing. It is the best graph that any compiler could find for this input.
Ddg oracleDdg(const LoopTrace& trace);

} // namespace dp
