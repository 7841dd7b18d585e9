#include "cli/backdating.h"

#include "cli/project_files.h"

#include <array>
#include <chrono>
#include <fstream>
#include <set>
#include <string_view>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

/// The earliest time that no build system takes for a missing file.
fs::file_time_type longAgo() {
  return std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::seconds(1)));
}

/// Judges by content where it can, since Makefiles give objects all sorts of names.
bool isCompiled(const fs::path& file) {
  static const std::set<fs::path> kExtensions{".lo", ".gch", ".pch"};
  if (kExtensions.contains(file.extension())) return true;
  std::array<char, 8> bytes{};
  std::ifstream(file, std::ios::binary).read(bytes.data(), bytes.size());
  const std::string_view magic(bytes.data(), bytes.size());
  // The last is LLVM bitcode, which Clang's -flto leaves in object files.
  return magic.starts_with("\177ELF") || magic == "!<arch>\n" || magic.starts_with("BC\xC0\xDE");
}

/// A file that is not ours to touch is not ours to rebuild either, so failure is no fault.
void setTime(const fs::path& file, fs::file_time_type time) {
  std::error_code ignored;
  fs::last_write_time(file, time, ignored);
}

fs::file_time_type timeOf(const fs::path& file) {
  std::error_code ignored;
  return fs::last_write_time(file, ignored);
}

} // namespace

void backdate(const fs::path& file) { setTime(file, longAgo()); }

BackdatedTree::BackdatedTree(fs::path root) : root_(std::move(root)) {
  // All times are read first, since hard links share one.
  for (const fs::path& file : projectFiles(root_))
    if (isCompiled(file)) times_[file] = timeOf(file);
  for (const auto& [file, time] : times_) backdate(file);
}

BackdatedTree::~BackdatedTree() {
  std::erase_if(times_, [](const auto& entry) { return timeOf(entry.first) != longAgo(); });
  for (const fs::path& file : projectFiles(root_))
    if (isCompiled(file)) backdate(file);
  for (const auto& [file, time] : times_) setTime(file, time);
}

} // namespace dp::cli
