#pragma once

#include "model/findings.h"

namespace dp {

/// SARIF 2.1.0: a result for each loop, and for each group of tasks and pipeline in the ranking.
std::string renderSarif(const Findings& findings, std::string_view toolVersion);

} // namespace dp
