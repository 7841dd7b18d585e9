// Builds one loop's trace from its accesses and blocks, in the order in which they ran.
#pragma once

#include "speculation/loop_trace.h"

namespace dp {

class TraceWriter {
public:
  /// Once the trace holds `limit` entries, items and runs, the current iteration is its last.
  TraceWriter(LoopTrace& trace, std::uint64_t limit)
      : trace_(trace), control_(trace.control), limit_(limit) {}

  void access(std::uint32_t instruction, std::uint64_t address, std::uint64_t width) {
    entries_ += trace_.instructions[instruction].addresses.add(address, width) ? 1 : 0;
  }
  /// Follows the block's accesses.
  void block(std::uint32_t index) { control_.add(index); }
  void endIteration(bool openedInvocation) { control_.endIteration(openedInvocation); }

  [[nodiscard]] bool isFull() const { return entries_ + control_.size() >= limit_; }

  /// Storage that begins its life is a new location, whatever lay at its address before.
  void beginLife(std::uint64_t address, std::uint64_t bytes);
  void endLife(std::uint64_t address, std::uint64_t bytes);
  void forgetLives();
  [[nodiscard]] std::uint64_t locationOf(std::uint64_t address) const {
    if (lives_.empty()) return address;
    const auto life = lives_.upper_bound(address);
    return life != lives_.end() && address >= life->second.address
               ? life->second.location + (address - life->second.address)
               : address;
  }
  static std::uint64_t locationOfRegister(std::uint64_t offset) { return kFirstNew / 2 + offset; }

private:
  static constexpr std::uint64_t kFirstNew = std::uint64_t{1} << 56U;

  struct Life {
    std::uint64_t address;
    std::uint64_t location;
  };

  LoopTrace& trace_;
  ControlCompressor control_;
  std::uint64_t limit_;
  std::uint64_t entries_ = 0;
  std::map<std::uint64_t, Life> lives_; ///< By their ends.
  std::uint64_t nextLocation_ = kFirstNew;
};

} // namespace dp
