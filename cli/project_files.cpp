#include "cli/project_files.h"

#include "cli/layout.h"

#include <algorithm>

namespace dp::cli {

namespace fs = std::filesystem;

std::vector<fs::path> projectFiles(const fs::path& root) {
  const fs::path results = buildFolder().parent_path();
  std::vector<fs::path> files;
  std::error_code fault;
  fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied,
                                         fault);
  for (; entry != end(entry); entry.increment(fault)) {
    const fs::path name = entry->path().filename();
    if (entry->path() == results || name == ".dp-hybrid" || name == ".git" || name == ".hg" ||
        name == ".svn")
      entry.disable_recursion_pending();
    else if (!entry->is_symlink(fault) && entry->is_regular_file(fault))
      files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

} // namespace dp::cli
