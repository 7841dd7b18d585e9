// The JSON report in parts, which the page's data share.
#pragma once

#include "model/findings.h"
#include "reports/json_values.h"
#include "reports/source_lines.h"

namespace dp {

/// The report with nulls for `loops`, `task_groups` and `pipelines`.
Json reportFrame(const Findings& findings);

/// An entry of `loops`, which lists only so many dependences of each variable.
Json loopJson(const Findings& findings, const LoopFinding& loop, SourceLines& sources,
              std::size_t mostOfEachVariable = SIZE_MAX);

} // namespace dp
