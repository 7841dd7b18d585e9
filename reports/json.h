#pragma once

#include "model/findings.h"

namespace dp {

inline constexpr int kJsonFormat = 1;

/// The report that docs/report.schema.json describes. Invalid UTF-8 becomes U+FFFD.
std::string renderJson(const Findings& findings);

} // namespace dp
