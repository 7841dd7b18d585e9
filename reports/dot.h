#pragma once

#include "model/task_findings.h"

namespace dp {

/// The region's whole CU graph, in Graphviz's language.
std::string renderDot(const Region& region);

} // namespace dp
