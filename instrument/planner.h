// Chooses what each event says, and where it is written. The code changes only afterwards.
#pragma once

#include "instrument/event_path.h"

namespace dp {

void planFunction(FunctionAnalysis& analysis, FactsBuilder& builder,
                  std::vector<PlannedEvent>& plan);

struct BlockEvent {
  EventFacts facts;
  llvm::SmallVector<llvm::Value*, 4> words;
};

/// What a straight run of blocks does, apart from starting and ending loops. That takes one event
/// unless it is long. The blocks must call nothing that has events of its own.
std::vector<BlockEvent> describeBlocks(FunctionAnalysis& analysis, FactsBuilder& builder,
                                       llvm::ArrayRef<llvm::BasicBlock*> blocks);

/// Plans the events that tell where the module's globals lie, for accesses through pointers.
void planGlobals(llvm::Instruction& before, FactsBuilder& builder, std::vector<PlannedEvent>& plan);

} // namespace dp
