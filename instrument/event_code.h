// An event goes through the optimiser as one call, which costs far less to compile than the code
// that it stands for. That code takes its place afterwards.
#pragma once

#include "instrument/event_path.h"

namespace dp {

/// The variable that the module's constructor sets to the id of its first event.
llvm::GlobalVariable& addFirstEvent(llvm::Module& module);

void addEventCall(const PlannedEvent& event);

/// Returns false if the module has none.
bool expandEventCalls(llvm::Module& module);

} // namespace dp
