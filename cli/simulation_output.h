// What `simulate` prints.
#pragma once

#include "speculation/simulation.h"

#include <span>

namespace dp::cli {

/// Each loop in full.
std::string simulationsInFull(std::span<const Simulation> loops, const Machine& machine);

/// A row for each loop, then the accuracies and the speed-ups as bars.
std::string simulationsInBrief(std::span<const Simulation> loops, const Machine& machine);

std::string simulationsAsJson(std::span<const Simulation> loops, const Machine& machine);

/// As the user sees the file from here.
std::string shownPath(const std::string& file);

} // namespace dp::cli
