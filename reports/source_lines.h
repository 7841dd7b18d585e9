#pragma once

#include <string_view>
#include <vector>

namespace dp {

/// What every format says in place of a source that the findings do not hold.
inline constexpr std::string_view kSourceMissing =
    "has changed or gone since the build, so its lines are not shown";

/// A file's lines as Clang numbers them (LF, CRLF or CR ends one), without line ends or a BOM.
std::vector<std::string_view> splitLines(std::string_view bytes);

} // namespace dp
