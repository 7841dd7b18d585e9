#pragma once

#include "cli/process.h"
#include "model/profile.h"
#include "parallel-analysis/event_tap.h"

namespace dp::cli {

struct ProfiledProcess {
  Run run;
  int status = 0; ///< As a shell would give it.
};

/// Runs the command to its end while `jobs` threads analyse it, with progress on a terminal.
ProfiledProcess profileProcess(const Command& command, unsigned jobs, bool everyIteration,
                               EventTap* tap);

} // namespace dp::cli
