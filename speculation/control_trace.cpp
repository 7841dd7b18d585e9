#include "speculation/control_trace.h"

#include <fmt/core.h>

#include <algorithm>

namespace dp {

std::string ControlTrace::spell(std::uint32_t pattern) const {
  std::string text;
  for (const PatternItem& item : patterns[pattern])
    text += item.repetitions == 1 ? fmt::format("({})", item.index)
                                  : fmt::format("({},{})", spell(item.index), item.repetitions);
  return text;
}

std::uint32_t ControlCompressor::intern(const Pattern& pattern) {
  const auto [entry, isNew] = known_.try_emplace(pattern, trace_.patterns.size());
  if (isNew) {
    trace_.patterns.push_back(pattern);
    items_ += pattern.size();
  }
  return entry->second;
}

/// The last few items may be one more round of the repetition before them, or repeat those before.
bool ControlCompressor::foldEnd() {
  constexpr std::ptrdiff_t kLongestBody = 64;
  const auto end = open_.end();
  for (std::ptrdiff_t length = 1; length < std::ssize(open_) && length <= kLongestBody; ++length) {
    const auto tail = end - length;
    PatternItem& before = tail[-1];
    if (before.repetitions > 1) {
      const Pattern& body = trace_.patterns[before.index];
      if (std::equal(tail, end, body.begin(), body.end())) {
        ++before.repetitions;
        open_.erase(tail, end);
        return true;
      }
    }
    if (before == end[-1] && 2 * length <= std::ssize(open_) &&
        std::equal(tail, end, tail - length)) {
      const std::uint32_t body = intern({tail, end});
      open_.erase(tail - length, end);
      open_.push_back({body, 2});
      return true;
    }
  }
  return false;
}

void ControlCompressor::add(std::uint32_t symbol) {
  open_.push_back({symbol});
  while (foldEnd()) {
  }
}

void ControlCompressor::endIteration(bool openedInvocation) {
  std::vector<IterationRun>& runs = trace_.runs;
  if (openedInvocation || runs.empty() || trace_.patterns[runs.back().pattern] != open_)
    runs.push_back({intern(open_), 0, openedInvocation});
  ++runs.back().iterations;
  open_.clear();
}

} // namespace dp
