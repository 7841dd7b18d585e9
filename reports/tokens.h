#pragma once

#include "reports/source_lines.h"

namespace dp {

/// The loop's text from its keyword on, up to so many lines more. It is blank if the findings do
/// not hold its source.
std::string textOf(const LoopFinding& loop, SourceLines& sources, std::uint32_t moreLines);

/// Names and numbers, and each other character by itself. Comments and pragmas are left out.
std::vector<std::string_view> tokensOf(std::string_view text);

} // namespace dp
