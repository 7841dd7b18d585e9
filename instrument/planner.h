// Chooses what each event says, and where it is written. The code changes only afterwards.
#pragma once

#include "instrument/event_path.h"

namespace dp {

void planFunction(FunctionAnalysis& analysis, FactsBuilder& builder,
                  std::vector<PlannedEvent>& plan);

/// Plans the events that tell where the module's globals lie, for accesses through pointers.
void planGlobals(llvm::Instruction& before, FactsBuilder& builder, std::vector<PlannedEvent>& plan);

} // namespace dp
