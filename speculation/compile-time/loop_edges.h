#pragma once

#include "model/ddg.h"

#include <llvm/IR/PassManager.h>

namespace llvm {
class BasicBlock;
class Loop;
} // namespace llvm

namespace dp {

/// Every dependence across the loop's iterations that LLVM's analyses cannot rule out.
/// `exits` are the blocks of the source loop that lead out of it.
Ddg compileTimeEdges(llvm::Loop& loop, llvm::ArrayRef<llvm::BasicBlock*> exits,
                     llvm::FunctionAnalysisManager& analyses);

} // namespace dp
