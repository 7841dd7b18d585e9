#include "reports/source_lines.h"

#include <algorithm>

namespace dp {

std::vector<std::string_view> splitLines(std::string_view bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  std::vector<std::string_view> lines;
  while (!bytes.empty()) {
    lines.emplace_back(bytes.begin(), std::ranges::find_if(bytes, [](char byte) {
                         return byte == '\n' || byte == '\r';
                       }));
    bytes.remove_prefix(lines.back().size());
    if (!bytes.empty()) bytes.remove_prefix(bytes.starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

} // namespace dp
