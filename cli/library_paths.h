#pragma once

#include "cli/compiler_call.h"

#include <set>

namespace dp::cli {

inline constexpr const char* kSharedRuntime = "libdp-hybrid-rt.so";

/// The absolute folders of the instrumented shared libraries that a link names. Without an rpath to
/// them, the program would load an installed copy in their place, and profile none of their loops.
std::set<std::filesystem::path> instrumentedLibraryFolders(const CompilerCall& call);

} // namespace dp::cli
