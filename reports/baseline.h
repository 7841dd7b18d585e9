// The check for users' CI: no loop that could run in parallel may have stopped being able to.
#pragma once

#include "reports/text.h"

namespace dp {

struct BaselineCheck {
  std::string text;
  bool passed = false;
};

/// `baseline` is an earlier JSON report, and `name` its file's. Loops are paired by their text,
/// their function and their order, never by their lines. Throws an Error if it is no such report.
BaselineCheck checkAgainst(std::string_view baseline, std::string_view name,
                           const Findings& findings, TextStyle style);

} // namespace dp
