#include "reports/tokens.h"

#include <algorithm>

namespace dp {

std::string textOf(const LoopFinding& loop, SourceLines& sources, std::uint32_t moreLines) {
  const auto& [file, first, column] = loop.where;
  std::string text;
  const std::uint32_t last = std::clamp(loop.lastLine, first, first + moreLines);
  for (std::uint32_t number = first; number <= last; ++number) {
    std::string_view line = sources.line(file, number).value_or("");
    if (number == first && column > 0 && column <= line.size()) line.remove_prefix(column - 1);
    (text += line) += '\n';
  }
  return text;
}

std::vector<std::string_view> tokensOf(std::string_view text) {
  const auto past = [&](std::string_view end) {
    return std::min(text.find(end, 2), text.size() - end.size()) + end.size();
  };
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("//") || text.starts_with("#pragma")) {
      length = past("\n");
    } else if (text.starts_with("/*")) {
      length = past("*/");
    } else if (std::string_view(" \t\n").find(text.front()) == std::string_view::npos) {
      length = std::max<std::size_t>(std::ranges::find_if_not(text, isNameByte) - text.begin(), 1);
      tokens.push_back(text.substr(0, length));
    }
    text.remove_prefix(length);
  }
  return tokens;
}

} // namespace dp
