// OpenMP goes by a header's spelling, which the compiled code does not show: `i != 0` is canonical,
// and a plain `i` is not.
#pragma once

#include "reports/source_lines.h"

namespace dp {

/// Corrects `canonical`, and sets `respeltStart`. A loop from a macro stays as it is.
void checkHeaderSpelling(LoopFinding& loop, SourceLines& sources);

} // namespace dp
