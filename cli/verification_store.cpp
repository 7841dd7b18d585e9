#include "cli/verification_store.h"

#include "cli/layout.h"
#include "model/archive.h"
#include "model/error.h"
#include "model/files.h"

namespace dp::cli {
namespace {

std::filesystem::path verificationFile() { return resultsFolder() / "verification"; }

/// Another release, or other sources, give another tag.
std::uint64_t verificationTag(const Findings& findings) {
  std::string hashes = DP_HYBRID_VERSION;
  for (const auto& [file, text] : findings.sources)
    hashes += fmt::format(" {}", contentHash(text.value_or("")));
  return contentHash(hashes);
}

} // namespace

void storeVerification(const Verification& verification, const Findings& findings) {
  replaceFile(verificationFile(), archived(verificationTag(findings), verification));
}

std::optional<Verification> loadVerification(const Findings& findings) try {
  const std::optional<std::string> bytes = readFile(verificationFile());
  Verification verification;
  if (bytes && unarchiveTagged(*bytes, verificationTag(findings), verification))
    return verification;
  return std::nullopt;
} catch (const Error& fault) {
  throw Error("cannot use {}: {}. Remove it", verificationFile().string(), fault.what());
}

} // namespace dp::cli
