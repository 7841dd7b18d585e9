// Numbers and lists as the reports' sentences spell them.
#pragma once

#include "model/terms.h"

#include <vector>

namespace dp {

/// "41%", "0.5%" or "<0.01%": a share never rounds to none or all unless it is that.
std::string percent(double share);

/// "1.04×", "3.2×" or "15×".
std::string times(double factor);

/// "1 loop", "12,000 loops".
std::string counted(std::uint64_t count, std::string_view noun);

/// "a, b and c", or "a, b and 38 more" where several lie past `most` items.
std::string listed(std::vector<std::string> items, std::size_t most = SIZE_MAX);

std::string capitalised(std::string text);

/// Backticks mark code in every sentence; the page turns them into type.
std::string code(std::string_view text);

/// "`a`, `b` and `c`", each name once.
std::string codeList(const std::vector<std::string>& names, std::size_t most = SIZE_MAX);

/// "line 4", "lines 4-6 and 9".
std::string lineList(std::vector<std::uint32_t> lines, std::size_t mostRanges = SIZE_MAX);

/// "file:line:column", as editors follow it.
std::string place(const Location& where);

} // namespace dp
