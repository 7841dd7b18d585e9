// Keeps instrumented and ordinary builds of one tree apart by time stamps alone.
#pragma once

#include <filesystem>
#include <map>

namespace dp::cli {

/// Makes a file look older than any source, so that the next build makes it again.
void backdate(const std::filesystem::path& file);

/// While this lives, the compiled files in a tree look out of date, so that a build remakes them.
/// Afterwards those that it left alone get their times back, and those that it wrote look out of
/// date in turn, so that the next ordinary build replaces them.
///
/// `make -B` would also regenerate sources and Makefiles, and works for no other build command.
class BackdatedTree {
public:
  explicit BackdatedTree(std::filesystem::path root);
  ~BackdatedTree();
  BackdatedTree(const BackdatedTree&) = delete;
  BackdatedTree& operator=(const BackdatedTree&) = delete;

private:
  std::filesystem::path root_;
  std::map<std::filesystem::path, std::filesystem::file_time_type> times_;
};

} // namespace dp::cli
