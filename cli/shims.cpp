#include "cli/shims.h"

#include "cli/layout.h"
#include "cli/redirect.h"
#include "model/error.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <set>
#include <sstream>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

std::vector<std::string> searchPath() {
  std::vector<std::string> folders;
  std::istringstream path(environmentValue("PATH"));
  for (std::string folder; std::getline(path, folder, ':');) folders.push_back(folder);
  return folders;
}

void prependTo(const char* variable, const std::string& entry) {
  const std::string rest = environmentValue(variable);
  setenv(variable, (rest.empty() ? entry : entry + ":" + rest).c_str(), 1);
}

/// The usual names get a shim even where that compiler is not installed.
std::set<std::string> shimNames() {
  std::set<std::string> names{"cc",    "c++",     "gcc",          "g++",
                              "clang", "clang++", "dp-hybrid-cc", "dp-hybrid-c++"};
  for (const std::string& folder : searchPath()) {
    std::error_code unreadable;
    for (const fs::path& file : fs::directory_iterator(folder, unreadable))
      if (isCompilerName(file.filename().native())) names.insert(file.filename());
  }
  return names;
}

/// LD_PRELOAD cannot hold a path with a space or a colon, so name the library by a descriptor.
std::string preloadName(const fs::path& library) {
  const int descriptor = open(library.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    throw Error("cannot read {}: {}. Install dp-hybrid again", library.string(),
                std::strerror(errno));
  return fmt::format("/proc/{}/fd/{}", getpid(), descriptor);
}

} // namespace

bool isCompilerName(std::string_view name) {
  // A cross compiler's prefix does not match, and it is left to do its own work.
  if (name.starts_with(DP_HYBRID_PROCESSOR "-")) {
    constexpr std::string_view kSystem = "-linux-gnu-";
    const std::size_t system = name.find(kSystem);
    if (system != std::string_view::npos) name.remove_prefix(system + kSystem.size());
  }
  const std::size_t dash = name.find('-');
  if (dash != std::string_view::npos &&
      name.find_first_not_of("0123456789.", dash + 1) == std::string_view::npos)
    name = name.substr(0, dash);
  return name == "cc" || name == "c++" || name == "gcc" || name == "g++" || name == "clang" ||
         name == "clang++";
}

void enterShims(const fs::path& folder) {
  fs::create_directories(folder);
  for (const std::string& name : shimNames()) {
    fs::remove(folder / name);
    fs::create_symlink(toolPath(), folder / name);
  }
  const std::string shims = fs::canonical(folder);
  setenv(kShimsVariable, shims.c_str(), 1);
  prependTo("PATH", shims);
  prependTo("LD_PRELOAD", preloadName(libraryFolder() / "libdp-hybrid-redirect.so"));
  // A cache would hand back ordinary objects, or keep instrumented ones for an ordinary build.
  setenv("CCACHE_DISABLE", "1", 1);
}

bool shimsAreActive() { return std::getenv(kShimsVariable) != nullptr; }

void leaveShims() { unsetenv(kShimsVariable); }

void executeShadowed(Command command) {
  const fs::path name = fs::path(command[0]).filename();
  for (const std::string& folder : searchPath()) {
    command[0] = fs::path(".") / folder / name;
    if (access(command[0].c_str(), X_OK) == 0 && !fs::equivalent(command[0], toolPath()))
      execute(command);
  }
  throw Error("{} stands for dp-hybrid only during `dp-hybrid build`, and PATH has no other",
              name.string());
}

} // namespace dp::cli
