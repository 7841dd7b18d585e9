#include "parallel-analysis/plane_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace dp {
namespace {

constexpr std::size_t kSlabBytes = 3 * Mapping::kHugePage;
constexpr std::size_t kSlabsBeforeForesight = 8;
constexpr std::size_t kMaxDirtyBlocks = 512;

} // namespace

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
  // A small run should not pay for huge pages.
  slabs_.push_back(nextSlab_.valid()
                       ? nextSlab_.get()
                       : Mapping(kSlabBytes, slabs_.empty() ? Mapping::kHugePage : 0));
  // A shard that grows fast spends much of its time on page faults, which another core can take.
  if (slabs_.size() >= kSlabsBeforeForesight)
    nextSlab_ = std::async([] {
      Mapping slab(kSlabBytes, 0);
      madvise(slab.data(), kSlabBytes, MADV_POPULATE_WRITE);
      return slab;
    });
  auto* start = static_cast<char*>(slabs_.back().data());
  for (std::size_t block = kSlabBytes / blockBytes_; block-- > 0;)
    zeroed_.push_back(start + block * blockBytes_);
}

void PlanePool::returnToSystem() {
  std::ranges::sort(dirty_);
  for (auto run = dirty_.begin(); run != dirty_.end();) {
    auto last = std::adjacent_find(
        run, dirty_.end(), [&](const char* a, const char* b) { return a + blockBytes_ != b; });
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
