// Command lines as text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dp::cli {

/// What a backslash does between quotes.
enum class Quoting : bool {
  Shell,        ///< Nothing in single quotes; in double quotes it escapes only " \ $ and `.
  ResponseFile, ///< It escapes any character, as in GCC's `@file`.
};

/// Splits at white space and removes quotes and escapes. Nothing is expanded.
std::vector<std::string> splitWords(std::string_view text, Quoting quoting);

/// A line that both a shell and a compiler's `@file` read back as these words.
std::string joinWords(std::span<const std::string> words);

} // namespace dp::cli
