#pragma once

#include "cli/process.h"
#include "parallel-analysis/analyser.h"

namespace dp::cli {

struct ProfiledProcess {
  Run run;
  int status = 0; ///< As a shell would give it.
};

/// Runs the command to its end while it is analysed, with progress on a terminal.
ProfiledProcess profileProcess(const Command& command, const AnalysisOptions& options,
                               EventTap* tap);

} // namespace dp::cli
