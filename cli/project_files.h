#pragma once

#include <filesystem>
#include <vector>

namespace dp::cli {

/// The regular files below an absolute path, sorted. Leaves out links, the results folder, version
/// control's folders and whatever cannot be read.
std::vector<std::filesystem::path> projectFiles(const std::filesystem::path& root);

} // namespace dp::cli
