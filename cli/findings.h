#pragma once

#include "model/findings.h"
#include "reports/text.h"

#include <cstdio>

namespace dp::cli {

/// Adds up the stored runs of the latest build, and judges and ranks their loops.
Findings currentFindings();

/// Colour only on a terminal, and never under NO_COLOR.
TextStyle styleFor(std::FILE* stream);

} // namespace dp::cli
