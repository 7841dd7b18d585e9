#include "model/fingerprint.h"

#include "model/files.h"

namespace dp {

std::uint64_t fingerprintOf(ModuleFacts facts) {
  const auto dropFolder = [](std::string& path) { path.erase(0, path.rfind('/') + 1); };
  dropFolder(facts.source);
  for (FileFacts& file : facts.files) dropFolder(file.path);
  return contentHash(encodeFacts(facts));
}

} // namespace dp
