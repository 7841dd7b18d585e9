// Preloaded into every process of a build. Where the process is a compiler, it becomes the shim of
// the same name before its main starts. That needs no hook on the many ways to start a program.
#include "cli/redirect.h"

#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

bool isThisProgram(const struct stat& file) {
  struct stat self{};
  return stat("/proc/self/exe", &self) == 0 && self.st_dev == file.st_dev &&
         self.st_ino == file.st_ino;
}

// glibc passes main's arguments to constructors.
[[gnu::constructor]] void redirectCompiler(int argc, char** argv) {
  const char* shims = std::getenv(dp::cli::kShimsVariable);
  if (shims == nullptr || argc == 0) return;
  char shim[PATH_MAX];
  std::snprintf(shim, sizeof shim, "%s/%s", shims, basename(argv[0]));
  struct stat file{};
  if (stat(shim, &file) != 0 || !S_ISREG(file.st_mode) || isThisProgram(file)) return;
  execv(shim, argv);
}

} // namespace
