// Made-up findings, so that the formats can be tested without the analyser.
#pragma once

#include "model/findings.h"

namespace dp::samples {

/// A loop of each verdict, an opportunity of each kind, a dependence into a header, a changed
/// source and an incomplete run.
Findings typical();

/// Markup, escape codes and invalid UTF-8 in every string; a source with a BOM, CRLF and tabs.
Findings awkward();

/// Two chains of calls side by side, in which each call needs the four before it.
Region ladder(std::uint32_t stages);

/// 600 loops in 250,000 lines; the first has 400 dependences on 40 variables.
Findings large();

} // namespace dp::samples
