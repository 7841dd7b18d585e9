#pragma once

#include "instrument/event_path.h"

namespace llvm {
class AAResults;
} // namespace llvm

namespace dp {

/// Finds the counted innermost loops whose iterations all write one event, with every address
/// affine. Each then writes a single event after it ends, with a count, bases and strides, and its
/// body is left to the optimiser as it was. `plan` holds this function's events only.
void strideLoops(const FunctionAnalysis& analysis, llvm::AAResults& aliases, ModuleFacts& facts,
                 std::vector<PlannedEvent>& plan);

} // namespace dp
