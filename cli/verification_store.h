// The result of the last `verify`, which reports show for as long as the sources stay the same.
#pragma once

#include "model/findings.h"

namespace dp::cli {

void storeVerification(const Verification& verification, const Findings& findings);

std::optional<Verification> loadVerification(const Findings& findings);

} // namespace dp::cli
