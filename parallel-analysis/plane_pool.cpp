#include "parallel-analysis/plane_pool.h"

#include "model/error.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace dp {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20U;
constexpr std::size_t kSlabBytes = 3 * kHugePage;
constexpr std::size_t kMaxDirtyBlocks = 512;

} // namespace

Mapping::Mapping(std::size_t bytes)
    : data_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
      bytes_(bytes) {
  if (data_ == MAP_FAILED)
    throw Error("out of memory for the analysis; raise the limit or use a smaller input");
}

Mapping::Mapping(Mapping&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)), bytes_(other.bytes_) {}

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, bytes_);
}

void* PlanePool::take() {
  if (!dirty_.empty()) {
    void* block = dirty_.back();
    dirty_.pop_back();
    return std::memset(block, 0, blockBytes_);
  }
  if (zeroed_.empty()) addSlab();
  void* block = zeroed_.back();
  zeroed_.pop_back();
  return block;
}

void PlanePool::give(void* block) {
  dirty_.push_back(static_cast<char*>(block));
  if (dirty_.size() > kMaxDirtyBlocks) returnToSystem();
}

void PlanePool::addSlab() {
  auto* start = static_cast<char*>(slabs_.emplace_back(kSlabBytes + kHugePage).data());
  start += -reinterpret_cast<std::uintptr_t>(start) % kHugePage;
  // Scattered accesses miss the TLB all the time, but a small run should not pay for huge pages.
  const std::size_t small = slabs_.size() == 1 ? kHugePage : 0;
  madvise(start + small, kSlabBytes - small, MADV_HUGEPAGE);
  for (std::size_t block = kSlabBytes / blockBytes_; block-- > 0;)
    zeroed_.push_back(start + block * blockBytes_);
}

void PlanePool::returnToSystem() {
  std::ranges::sort(dirty_);
  for (auto run = dirty_.begin(); run != dirty_.end();) {
    auto last = std::adjacent_find(run, dirty_.end(),
                                   [&](const char* a, const char* b) { return a + blockBytes_ != b; });
    if (last != dirty_.end()) ++last;
    const std::size_t bytes = (last - run) * blockBytes_;
    // This fails where the system's pages are larger than the blocks.
    if (madvise(*run, bytes, MADV_DONTNEED) != 0) std::memset(*run, 0, bytes);
    run = last;
  }
  zeroed_.insert(zeroed_.end(), dirty_.rbegin(), dirty_.rend());
  dirty_.clear();
}

} // namespace dp
