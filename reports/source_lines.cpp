#include "reports/source_lines.h"

#include <algorithm>

namespace dp {

bool isNameByte(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte == '$' || byte >= 0x80;
}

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

std::optional<std::string_view> SourceLines::line(const std::string& file, std::uint32_t number) {
  const auto [entry, isNew] = lines_.try_emplace(file);
  if (const auto source = sources_.find(file); isNew && source != sources_.end() && source->second)
    entry->second = splitLines(*source->second);
  if (number == 0 || number > entry->second.size()) return std::nullopt;
  return entry->second[number - 1];
}

} // namespace dp
