// A region's tasks and its pipeline in words.
#pragma once

#include "model/task_findings.h"

namespace dp {

struct RegionWords {
  std::string title; ///< What to do, as an order.
  std::string reason;
  std::vector<std::string> steps;
};

/// "fill()", "loop".
std::string unitTitle(const Unit& unit);

/// "`fill` at line 38", "the loop at lines 4-9".
std::string unitName(const Unit& unit);

/// For a trivial region they say why not, and there are no steps.
RegionWords describeTasks(const Region& region);

bool pipelinePays(const Region& region);

/// Likewise for a pipeline that would not pay.
RegionWords describePipeline(const Region& region, const Pipeline& pipeline);

} // namespace dp
