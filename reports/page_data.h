#pragma once

#include "model/findings.h"

namespace dp {

/// What the page renders, as page/data.js describes it: the JSON report cut down to what a person
/// can read, the regions' graphs and the sources' lines.
std::string renderPageData(const Findings& findings);

} // namespace dp
