// Recognises how the project in the current folder is built.
#pragma once

#include <functional>
#include <string>

namespace dp::cli {

struct BuildSystem {
  std::string name;
  /// It keeps its own state in the build folder, where only what has changed is built again.
  bool incremental = false;
  /// Builds with the compilers on PATH, and throws if that fails.
  std::function<void()> build;
};

BuildSystem detectBuildSystem();

} // namespace dp::cli
