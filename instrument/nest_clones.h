#pragma once

#include "instrument/nest_finder.h"

namespace dp {

/// The instrumented copy of a nest: the blocks from `entry` up to `join`.
struct Fallback {
  llvm::BasicBlock* entry = nullptr;
  llvm::BasicBlock* join = nullptr;
  bool rare = false; ///< It runs only if a proof fails, and not for every short invocation.
};

/// Puts a clone beside the nest, and guards that choose between the two. The clone has one event
/// before it and one after it; its blocks are added to those that the planner leaves alone.
/// Later nests must come first, since they may use what this one computes.
Fallback cloneNest(ProvedNest nest, FunctionAnalysis& analysis, ModuleFacts& facts,
                   std::vector<PlannedEvent>& plan);

/// Moves the rare ones into functions that are not optimised, which halves the time to compile a
/// nest. Their events must have been written.
void setAside(llvm::ArrayRef<Fallback> fallbacks);

} // namespace dp
