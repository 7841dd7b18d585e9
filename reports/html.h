#pragma once

#include "model/findings.h"

namespace dp {

/// One page that holds its sources, style and script, and makes no network request.
std::string renderHtml(const Findings& findings);

} // namespace dp
