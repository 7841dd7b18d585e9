// The analyser knows memory by its address, so it would miss what flows between two mappings of the
// same part of a file.
#include "runtime/runtime.h"

#include <sys/mman.h>
#include <sys/stat.h>

namespace dp::runtime {

/// Takes the result and arguments of `mmap`. True if a write to this mapping may show in another
/// that lives, or the other way round.
bool noteMapping(const char* start, std::size_t bytes, int protection, int flags, int descriptor,
                 off_t offset) DP_EXPORT("note_mapping");
void forgetMappings(const char* start, std::size_t bytes) DP_EXPORT("forget_mappings");

namespace {

struct Mapping {
  std::atomic<const char*> start; ///< Null if the entry is free.
  std::size_t bytes;
  std::size_t offset;
  dev_t device;
  ino_t file;
  bool writesFile;
};

Mapping gMappings[1024];

} // namespace

void forgetMappings(const char* start, std::size_t bytes) {
  for (Mapping& known : gMappings)
    if (const char* at = known.start; at >= start && at + known.bytes <= start + bytes)
      known.start = nullptr;
}

bool noteMapping(const char* start, std::size_t bytes, int protection, int flags, int descriptor,
                 off_t offset) {
  const KeepErrno keep;
  struct stat status{};
  if (start == MAP_FAILED || (flags & MAP_ANONYMOUS) != 0 || fstat(descriptor, &status) != 0 ||
      !S_ISREG(status.st_mode))
    return false;
  forgetMappings(start, bytes);
  const auto from = static_cast<std::size_t>(offset);
  const bool writesFile = (flags & MAP_SHARED) != 0 && (protection & PROT_WRITE) != 0;
  for (const Mapping& known : gMappings)
    if (known.start != nullptr && known.device == status.st_dev && known.file == status.st_ino &&
        (writesFile || known.writesFile) && from < known.offset + known.bytes &&
        known.offset < from + bytes)
      return true;

  for (Mapping& entry : gMappings) {
    if (const char* none = nullptr; !entry.start.compare_exchange_strong(none, start)) continue;
    entry.bytes = bytes;
    entry.offset = from;
    entry.device = status.st_dev;
    entry.file = status.st_ino;
    entry.writesFile = writesFile;
    return false;
  }
  return true;
}

} // namespace dp::runtime
