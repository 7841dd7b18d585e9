#include "model/files.h"

#include "model/error.h"

#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

namespace dp {

namespace fs = std::filesystem;

std::optional<std::string> readFile(const fs::path& path) {
  const std::ifstream in(path, std::ios::binary);
  if (!in) return std::nullopt;
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return std::move(bytes).str();
}

void replaceFile(const fs::path& path, std::string_view bytes) {
  const fs::path partial = fmt::format("{}.{}.partial", path.string(), getpid());
  std::ofstream out(partial, std::ios::binary);
  out << bytes;
  out.close();
  std::error_code fault(out ? 0 : errno, std::generic_category());
  if (out) fs::rename(partial, path, fault);
  if (out && !fault) return;
  std::error_code ignored;
  fs::remove(partial, ignored);
  throw Error("cannot write {}: {}", path.string(), fault.message());
}

std::uint64_t contentHash(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

} // namespace dp
