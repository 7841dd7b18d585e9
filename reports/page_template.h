#pragma once

#include <string_view>

namespace dp {

/// page/index.html with its style and script inlined by the build.
std::string_view pageTemplate();

} // namespace dp
