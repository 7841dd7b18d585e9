#pragma once

#include "static/function_analysis.h"

namespace dp {

/// Whether the instruction reads again what the condition that leads to it has just read, as the
/// arms of `a[i] < b[i] ? a[i] : b[i]` do, on the same line. It then counts as the condition's
/// read, and needs no event. So does one on a later line of the same `?:`, where that wins a proof.
bool repeatsCondition(const llvm::Instruction& instruction, const FunctionAnalysis& analysis,
                      const FactsBuilder& builder);

} // namespace dp
