#pragma once

#include "static/function_analysis.h"

#include <llvm/IR/PassManager.h>

namespace dp {

/// Calls to the others count as calls to unknown code.
bool canInstrument(const llvm::Function& function);

/// Takes a module as Clang emits it, notes what the source says, inlines small functions and
/// promotes scalars. No loop is transformed, and no access to memory is moved or merged.
std::deque<FunctionAnalysis>
analyseModule(llvm::Module& module, llvm::FunctionAnalysisManager& analyses, FactsBuilder& builder);

} // namespace dp
