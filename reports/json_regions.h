// The parts of the JSON report that reach beyond one loop.
#pragma once

#include "model/findings.h"
#include "reports/json_values.h"

namespace dp {

/// An entry of `task_groups`, for any of Findings::regions.
Json regionJson(const Findings& findings, std::size_t index);

/// An entry of `pipelines`, or null if the region has none.
Json pipelineJson(const Findings& findings, std::size_t index);

Json taskGroupsJson(const Findings& findings);
Json pipelinesJson(const Findings& findings);
Json rankingJson(const Findings& findings);
Json nearMissesJson(const Findings& findings);

/// Loops and regions as nodes, each with what ran directly inside it. The first is the program.
Json nestJson(const Findings& findings);

} // namespace dp
