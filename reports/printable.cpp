#include "reports/text.h"

#include <fmt/format.h>

#include <bit>

namespace dp {
namespace {

bool isHarmless(char32_t point) {
  const auto within = [point](char32_t low, char32_t high) {
    return low <= point && point <= high;
  };
  const bool control = point < 0x20 || within(0x7F, 0x9F);
  const bool changesLayout = within(0x2028, 0x202E) || within(0x2066, 0x2069);
  return !control && !changesLayout && !within(0xD800, 0xDFFF) && point <= 0x10FFFF;
}

/// The bytes of the first character, or 0 if it is harmful or not UTF-8.
std::size_t harmlessLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return isHarmless(lead) ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t point = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    point = point << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 3> kSmallestOfLength{0x80, 0x800, 0x10000};
  return point >= kSmallestOfLength.at(length - 2) && isHarmless(point) ? length : 0;
}

} // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = harmlessLength(text);
    if (length == 0)
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    else
      result += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

} // namespace dp
