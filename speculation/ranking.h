#pragma once

#include "model/findings.h"

namespace dp {

/// Sorts the loops, best opportunity first, and fills in their effort and the ranking.
void rankFindings(Findings& findings);

} // namespace dp
