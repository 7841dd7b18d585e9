// What a value in a loop is computed from: the basis for telling a count from a condition that
// depends on the data.
#pragma once

#include "static/source_loops.h"

#include <llvm/ADT/SetVector.h>

namespace llvm {
class CallBase;
class LoadInst;
} // namespace llvm

namespace dp {

struct Ingredients {
  /// Something other than what follows can change the value between iterations.
  bool varies = false;
  /// The values among those that `isCounter` accepts.
  llvm::SmallSetVector<llvm::Value*, 2> counters;
  /// Loads and calls whose operands stay the same; so do their results, unless the loop writes.
  llvm::SmallSetVector<llvm::LoadInst*, 2> loads;
  llvm::SmallSetVector<llvm::CallBase*, 1> calls;

  /// The value is the same in every iteration, provided that the loop leaves `loads` alone.
  [[nodiscard]] bool invariant() const { return !varies && counters.empty() && calls.empty(); }
};

Ingredients ingredientsOf(llvm::Value& value, const SourceLoop& loop, const LoopNest& nest,
                          llvm::function_ref<bool(const llvm::Value&)> isCounter);

} // namespace dp
