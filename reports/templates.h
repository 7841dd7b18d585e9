// The markup of page/ and templates/, which the build embeds.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace dp {

/// page/index.html with its style and script inlined.
std::string_view pageTemplate();
std::string_view regionTemplate();
std::string_view layoutTemplate();

/// Puts each value in place of its `{{name}}`. Values are not searched for further names.
std::string fillTemplate(std::string_view text,
                         const std::map<std::string, std::string, std::less<>>& values);

} // namespace dp
