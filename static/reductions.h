// Recognises values that are only ever updated with one associative operator.
#pragma once

#include "model/terms.h"
#include "static/debug_info.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class CallInst;
class LoadInst;
class Loop;
class LoopInfo;
class PHINode;
class StoreInst;
} // namespace llvm

namespace dp {

/// Says whether the assignment that a marker stands for may be given a partial result.
using HoldsPartialResults = llvm::function_ref<bool(const llvm::CallInst& marker)>;

/// The operator with which the loop reduces into the register that `carried` holds, or None.
/// A minimum or maximum must order its values as the `declared` type does.
Operator registerReduction(llvm::PHINode& carried, const llvm::Loop& loop, Signedness declared,
                           HoldsPartialResults mayHold);

struct MemoryUpdate {
  Operator op = Operator::None;
  bool unsignedOrder = false;
  llvm::SmallVector<llvm::LoadInst*, 2> loads; ///< Those of the old value.
};

/// Recognises `x = x op y` and `if (y > x) x = y`. Whether anything else touches `x` is for the
/// run to tell.
MemoryUpdate memoryUpdate(llvm::StoreInst& store, const llvm::LoopInfo& loops, Signedness declared,
                          HoldsPartialResults mayHold);

} // namespace dp
