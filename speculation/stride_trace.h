// The addresses of one instruction, as SD3's entries of base, stride and count.
#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

namespace dp {

/// `count` accesses of `width` bytes.
struct Strided {
  std::uint64_t base = 0;
  std::int64_t stride = 0;
  std::uint64_t count = 0;
  std::uint64_t width = 0;

  [[nodiscard]] std::uint64_t at(std::uint64_t index) const { return base + stride * index; }
  [[nodiscard]] std::uint64_t low() const { return stride < 0 ? at(count - 1) : base; }
  [[nodiscard]] std::uint64_t end() const { return (stride < 0 ? base : at(count - 1)) + width; }
  auto fields() { return std::tie(base, stride, count, width); }
  auto operator<=>(const Strided&) const = default;
};

class StrideTrace {
public:
  /// Returns whether that took a new entry.
  bool add(std::uint64_t address, std::uint64_t width) {
    if (!entries_.empty() && entries_.back().width == width) {
      Strided& last = entries_.back();
      if (last.count == 1) last.stride = static_cast<std::int64_t>(address - lastBase_);
      if (address == lastBase_ + last.stride * last.count) {
        ++last.count;
        return false;
      }
    }
    entries_.push_back({address - lastBase_, 0, 1, width});
    lastBase_ = address;
    return true;
  }

  /// Each base is an offset from the one before, which is small even where pointers are chased.
  [[nodiscard]] const std::vector<Strided>& entries() const { return entries_; }
  auto fields() { return std::tie(entries_, lastBase_); }

private:
  std::vector<Strided> entries_;
  std::uint64_t lastBase_ = 0;
};

class StrideReader {
public:
  explicit StrideReader(const StrideTrace& trace) : next_(trace.entries().data()) {}

  /// The next accesses that lie in one entry, `most` at most. The trace must have some.
  Strided take(std::uint64_t most) {
    if (left_.count == 0) {
      left_ = *next_++;
      left_.base = base_ += left_.base;
    }
    Strided taken = left_;
    if (taken.count > most) taken.count = most;
    left_.base = left_.at(taken.count);
    left_.count -= taken.count;
    return taken;
  }

  void skip(std::uint64_t accesses) {
    while (accesses > 0) accesses -= take(accesses).count;
  }

private:
  const Strided* next_;
  std::uint64_t base_ = 0;
  Strided left_;
};

} // namespace dp
