#pragma once

#include "static/function_analysis.h"

namespace dp {

/// Groups the instructions of each control region into computational units.
void formUnits(FunctionAnalysis& analysis, FactsBuilder& builder);

} // namespace dp
