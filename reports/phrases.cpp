#include "reports/phrases.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace dp {

std::string percent(double share) {
  const double value = share * 100;
  if (value > 0 && value < 0.01) return "<0.01%";
  if (value > 99 && value < 100) return ">99%";
  return value < 10 ? fmt::format("{:.2g}%", value) : fmt::format("{:.0f}%", value);
}

std::string times(double factor) {
  return fmt::format("{:.{}f}×", factor, factor < 1.095 ? 2 : factor < 9.95 ? 1 : 0);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string listed(std::vector<std::string> items, std::size_t most) {
  if (items.empty()) return "";
  if (items.size() == 1) return items.front();
  if (items.size() - 1 > most) {
    const std::size_t rest = items.size() - most;
    items.resize(most);
    items.push_back(fmt::format("{} more", rest));
  }
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string capitalised(std::string text) {
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string code(std::string_view text) { return fmt::format("`{}`", text); }

std::string codeList(const std::vector<std::string>& names, std::size_t most) {
  std::set<std::string_view> seen;
  std::vector<std::string> items;
  for (const std::string& name : names)
    if (seen.insert(name).second) items.push_back(code(name));
  return listed(std::move(items), most);
}

std::string lineList(std::vector<std::uint32_t> lines, std::size_t mostRanges) {
  std::ranges::sort(lines);
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  std::vector<std::string> ranges;
  for (std::size_t next = 0; next < lines.size();) {
    const std::uint32_t first = lines[next++];
    while (next < lines.size() && lines[next] == lines[next - 1] + 1) ++next;
    const std::uint32_t last = lines[next - 1];
    ranges.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  return (lines.size() == 1 ? "line " : "lines ") + listed(std::move(ranges), mostRanges);
}

std::string place(const Location& where) {
  if (where.column == 0) return fmt::format("{}:{}", where.file, where.line);
  return fmt::format("{}:{}:{}", where.file, where.line, where.column);
}

} // namespace dp
