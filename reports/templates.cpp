#include "reports/templates.h"

namespace dp {

std::string fillTemplate(std::string_view text,
                         const std::map<std::string, std::string, std::less<>>& values) {
  std::string result;
  for (std::size_t open = 0; (open = text.find("{{")) != std::string_view::npos;) {
    const std::size_t close = text.find("}}", open);
    const auto value = values.find(text.substr(open + 2, close - open - 2));
    const bool isSlot = value != values.end();
    result += text.substr(0, isSlot ? open : open + 1);
    if (isSlot) result += value->second;
    text.remove_prefix(isSlot ? close + 2 : open + 1);
  }
  return result += text;
}

} // namespace dp
