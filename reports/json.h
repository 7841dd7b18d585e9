#pragma once

#include "model/findings.h"

namespace dp {

/// The report that docs/report.schema.json describes. Invalid UTF-8 becomes U+FFFD.
std::string renderJson(const Findings& findings);

/// What the page renders: the same report without white space, and the sources' lines.
std::string renderPageData(const Findings& findings);

} // namespace dp
