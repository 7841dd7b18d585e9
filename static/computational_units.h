#pragma once

#include "static/function_analysis.h"
#include "static/variables.h"

namespace dp {

/// Adds to the facts the regions whose statements may hold real work side by side, with the
/// dependences that the text shows, and marks where each statement begins. Must precede promotion.
/// Returns true if there is such a region.
bool markStatements(FunctionAnalysis& analysis, const AddressTracker& addresses,
                    FactsBuilder& builder);

} // namespace dp
