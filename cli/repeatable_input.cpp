#include "cli/repeatable_input.h"

#include <unistd.h>

#include <filesystem>

namespace dp::cli {

std::string repeatableInput() {
  std::error_code fault;
  const std::filesystem::path path = std::filesystem::canonical("/proc/self/fd/0", fault);
  const bool wholeFile = is_regular_file(path, fault) && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
  return wholeFile || path == "/dev/null" ? path : "";
}

} // namespace dp::cli
