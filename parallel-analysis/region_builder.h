#pragma once

#include "parallel-analysis/observations.h"
#include "parallel-analysis/program.h"

namespace dp {

/// Restates what the stages saw of control regions, and of the nest, in the source's terms.
void addRegions(Profile& profile, const Program& program, const ControlObservations& control,
                const DataObservations& data, bool concurrent);

} // namespace dp
