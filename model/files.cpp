#include "model/files.h"

#include "model/error.h"

#include <xxhash.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <sstream>
#include <system_error>

namespace dp {

namespace fs = std::filesystem;

namespace {

void writeFile(const fs::path& path, const fs::path& shownAs, std::string_view bytes) {
  std::ofstream out(path, std::ios::binary);
  out << bytes;
  out.close();
  if (!out)
    throw Error("cannot write {}: {}", shownAs.string(), std::generic_category().message(errno));
}

} // namespace

std::optional<std::string> readFile(const fs::path& path) {
  const std::ifstream in(path, std::ios::binary);
  if (!in) return std::nullopt;
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return std::move(bytes).str();
}

void replaceFile(const fs::path& path, std::string_view bytes) {
  // Renaming would replace a device or a link, where the user means to write through it.
  if (fs::is_symlink(path) || fs::is_other(path)) return writeFile(path, path, bytes);
  // Process ids repeat among the machines that share a folder.
  const fs::path partial = fmt::format("{}.{:08x}.partial", path.string(), std::random_device()());
  try {
    writeFile(partial, path, bytes);
    fs::rename(partial, path);
  } catch (...) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw;
  }
}

std::uint64_t contentHash(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

std::optional<std::uint64_t> hashOfFile(const fs::path& path) {
  std::error_code ignored;
  const auto bytes = fs::is_regular_file(path, ignored) ? readFile(path) : std::nullopt;
  return bytes ? std::optional(contentHash(*bytes)) : std::nullopt;
}

} // namespace dp
