#include "cli/build_systems.h"

#include "cli/direct_build.h"
#include "cli/layout.h"
#include "cli/process.h"
#include "model/error.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

std::string coreCount() {
  return std::to_string(std::max(1U, std::thread::hardware_concurrency()));
}

void runStep(const Command& command, const SpawnOptions& options = {}) {
  try {
    runChecked(command, options);
  } catch (const Error& error) {
    throw Error("{}.\nIf the project is built in another way, give that command: "
                "dp-hybrid build -- CMD...",
                error.what());
  }
}

/// Under their own names, the wrappers are not mistaken for GCC and need no quoting.
void chooseWrappers() {
  setenv("CC", "dp-hybrid-cc", 1);
  setenv("CXX", "dp-hybrid-c++", 1);
}

void buildWithCMake() {
  chooseWrappers();
  runStep({"cmake", "-S", ".", "-B", buildFolder()});
  runStep({"cmake", "--build", buildFolder(), "--parallel", coreCount()});
}

void buildWithMeson() {
  chooseWrappers();
  if (!fs::exists(buildFolder() / "build.ninja")) runStep({"meson", "setup", buildFolder()});
  runStep({"meson", "compile", "-C", buildFolder()});
}

/// Configuring in the tree would leave it with Clang's answers.
void buildWithConfigure() {
  const SpawnOptions inBuildFolder{.folder = buildFolder()};
  chooseWrappers();
  // Automake refuses a source path with a space in it, which a relative one avoids.
  const fs::path script = (fs::current_path() / "configure").lexically_relative(buildFolder());
  if (!fs::exists(buildFolder() / "Makefile")) runStep({script}, inBuildFolder);
  runStep({"make", "-j" + coreCount()}, inBuildFolder);
}

/// One job at a time, since many hand-written Makefiles are right only then.
void buildWithMake() { runStep({"make"}); }

} // namespace

BuildSystem detectBuildSystem() {
  if (fs::exists("CMakeLists.txt")) return {"CMake", true, buildWithCMake};
  if (fs::exists("meson.build")) return {"Meson", true, buildWithMeson};
  if (fs::exists("Makefile") || fs::exists("makefile")) return {"Make", false, buildWithMake};
  // GNU packages ship a GNUmakefile that only asks for ./configure to be run.
  if (fs::exists("configure")) return {"configure", true, buildWithConfigure};
  if (fs::exists("GNUmakefile")) return {"Make", false, buildWithMake};
  if (fs::exists("configure.ac"))
    throw Error("found configure.ac but no configure script. Create it with `autoreconf -i`, then "
                "run `dp-hybrid build` again");
  if (fs::exists(kCompilationDatabase))
    return {kCompilationDatabase, false, buildFromCompilationDatabase};
  return {"loose sources", false, buildLooseSources};
}

} // namespace dp::cli
