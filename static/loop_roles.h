#pragma once

#include "static/function_analysis.h"

namespace dp {

/// Completes the facts of a promoted function's loops: the roles of their scalars, the variables
/// that only the run can judge, and whether each loop is counted.
void assignLoopRoles(FunctionAnalysis& analysis, FactsBuilder& builder);

} // namespace dp
