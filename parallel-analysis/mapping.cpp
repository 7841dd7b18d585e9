#include "parallel-analysis/mapping.h"

#include "model/error.h"

#include <sys/mman.h>

namespace dp {

Mapping::Mapping(std::size_t bytes, std::size_t hugeFrom)
    : start_(mmap(nullptr, bytes + 2 * kHugePage, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
      data_(static_cast<char*>(start_) + -reinterpret_cast<std::uintptr_t>(start_) % kHugePage),
      bytes_(bytes + 2 * kHugePage) {
  if (start_ == MAP_FAILED)
    throw Error("out of memory for the analysis; raise the limit or use a smaller input");
  const std::size_t small = std::min(hugeFrom, bytes);
  madvise(data_, small, MADV_NOHUGEPAGE);
  if (small < bytes) madvise(data_ + small, bytes - small + kHugePage - 1, MADV_HUGEPAGE);
}

Mapping::Mapping(Mapping&& other) noexcept
    : start_(std::exchange(other.start_, nullptr)), data_(other.data_), bytes_(other.bytes_) {}

Mapping::~Mapping() {
  if (start_ != nullptr) munmap(start_, bytes_);
}

} // namespace dp
