#include "speculation/trace_writer.h"

namespace dp {

void TraceWriter::beginLife(std::uint64_t address, std::uint64_t bytes) {
  if (address == 0 || bytes == 0) return;
  endLife(address, bytes);
  lives_[address + bytes] = {address, nextLocation_};
  nextLocation_ += (bytes + 15) / 16 * 16;
}

void TraceWriter::endLife(std::uint64_t address, std::uint64_t bytes) {
  auto life = lives_.upper_bound(address);
  while (life != lives_.end() && life->second.address < address + bytes) life = lives_.erase(life);
}

void TraceWriter::forgetLives() {
  lives_.clear();
  nextLocation_ = kFirstNew;
}

} // namespace dp
