#pragma once

#include <algorithm>
#include <string_view>

namespace dp {

/// The variable that a spelling such as `s->table.size` starts with.
constexpr std::string_view rootOf(std::string_view spelling) {
  return spelling.substr(0, std::min(spelling.find("->"), spelling.find('.')));
}

} // namespace dp
