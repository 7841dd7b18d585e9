// Knows a loop again after its lines have moved or its text has been edited.
#pragma once

#include "reports/source_lines.h"

namespace dp {

/// The smallest hashes of the runs of three tokens in the loop, in hexadecimal. Comments, braces
/// and white space do not count. It is empty if the findings do not hold the loop's source.
std::string sketchOf(const LoopFinding& loop, SourceLines& sources);

/// From 0 to 1: an estimate of the share of their runs of tokens that two loops have in common.
double likeness(std::string_view firstSketch, std::string_view secondSketch);

} // namespace dp
