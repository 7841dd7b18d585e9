#pragma once

#include "model/findings.h"
#include "reports/text.h"

#include <cstdio>

namespace dp::cli {

/// Adds up the stored runs of the latest build, and judges and ranks their loops.
Findings currentFindings();

/// Brings the page in the results folder up to date, and gives what it shows.
Findings writeReportPage();

/// The same, with a summary on stderr.
void publishReport();

/// Colour only on a terminal, and never under NO_COLOR.
TextStyle styleFor(std::FILE* stream);

} // namespace dp::cli
