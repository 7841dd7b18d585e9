// Finds what a user names as FILE:LINE, FILE:LINE:COLUMN or a function.
#pragma once

#include "model/findings.h"

namespace dp::cli {

/// Those that start at the place.
std::vector<const LoopFinding*> loopsAt(const Findings& findings, const std::string& place);

/// The body of the loop at the place, else the smallest region around it. For a function, its
/// heaviest region. For no name, that of the best tasks or pipeline, else the heaviest of all.
/// Throws an Error if there is none.
const Region& regionNamed(const Findings& findings, const std::string& name);

} // namespace dp::cli
