// The findings for a terminal. Every rendering ends with a newline.
#pragma once

#include "model/findings.h"

namespace dp {

struct TextStyle {
  bool colour = false;
};

/// The best opportunities and the hottest blocked loops, on one screen.
std::string renderSummary(const Findings& findings, TextStyle style);

/// The ranking, then every loop, then the tasks and pipelines.
std::string renderText(const Findings& findings, TextStyle style);

/// One loop as a compiler diagnostic, with the source lines at both ends of its dependences.
std::string renderLoop(const Findings& findings, const LoopFinding& loop, TextStyle style);

/// A region's pipeline, its tasks and its stages.
std::string renderRegion(const Findings& findings, const Region& region, TextStyle style);

/// What `verify` kept and dropped, and the speed-up that it measured.
std::string renderVerification(const Verification& verification, TextStyle style);

/// Spells out control characters (newlines too), text-direction overrides and invalid UTF-8 as
/// `\xNN`, so that the text cannot drive a terminal.
std::string printable(std::string_view text);

} // namespace dp
