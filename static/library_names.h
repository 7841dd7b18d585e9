// All that a function from a system header touches goes by one name, which its call lends it.
#pragma once

#include "static/function_analysis.h"
#include "static/variables.h"

namespace dp {

/// Every dependence has a write at one end. So of several named operands, a call takes the name of
/// the first that it may write through: `to` for `std::partial_sum(from, from + n, to)`.
void nameLibraryCalls(FunctionAnalysis& analysis, const AddressTracker& addresses,
                      FactsBuilder& builder);

} // namespace dp
