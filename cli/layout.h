// Where dp-hybrid's own files and its results are.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace dp::cli {

/// The running dp-hybrid, with links resolved.
std::filesystem::path toolPath();

/// Holds the pass plugin and the runtime, in a build tree and in an installation alike.
std::filesystem::path libraryFolder();

/// `.dp-hybrid` in the current folder, or $DP_HYBRID_DIR. It may be relative, and may not exist.
std::filesystem::path resultsFolder();

/// The HTML report in the results folder.
std::filesystem::path reportPage();

/// The absolute path of the folder for builds that need not touch the user's tree.
std::filesystem::path buildFolder();

/// Whether `path` is `folder` or lies below it. Both must be absolute and normal.
bool isWithin(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Tells later calls of findProgram which programs, by absolute path, the last build made.
void rememberPrograms(const std::vector<std::filesystem::path>& programs);

/// What `run -- NAME` executes: the instrumented NAME in the build folder, if the last `build` made
/// one there, and otherwise NAME itself.
std::string findProgram(const std::string& name);

} // namespace dp::cli
