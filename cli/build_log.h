// How `dp-hybrid build` learns what the compiler calls beneath it did.
#pragma once

#include "cli/compiler_call.h"

#include <set>

namespace dp::cli {

struct BuildLog {
  bool compiledSource = false;
  /// Both by absolute path, and only those that still exist.
  std::set<std::filesystem::path> outputs;
  std::set<std::filesystem::path> programs;
};

/// Has the compiler calls of this process's descendants add to the file.
void startBuildLog(const std::filesystem::path& file);

/// Does nothing outside a build.
void logCompilerCall(const CompilerCall& call);

/// Leaves out the trial programs with which build systems probe the compiler.
BuildLog readBuildLog(const std::filesystem::path& file);

} // namespace dp::cli
