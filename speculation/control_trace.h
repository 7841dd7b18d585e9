// What each iteration executed, as nested repetitions: 1 2 3 4 5 4 5 2 3 4 5 4 5 is
// (1)((2)(3)((4)(5),2),2). Equal patterns are stored once, at any depth.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace dp {

/// One symbol; or, with two or more repetitions, the pattern with that index.
struct PatternItem {
  std::uint32_t index = 0;
  std::uint64_t repetitions = 1;

  auto fields() { return std::tie(index, repetitions); }
  auto operator<=>(const PatternItem&) const = default;
};

using Pattern = std::vector<PatternItem>;

/// Consecutive iterations of one invocation that share a pattern.
struct IterationRun {
  std::uint32_t pattern = 0;
  std::uint64_t iterations = 0;
  bool opensInvocation = false;

  auto fields() { return std::tie(pattern, iterations, opensInvocation); }
};

struct ControlTrace {
  std::vector<Pattern> patterns; ///< Each refers only to earlier ones.
  std::vector<IterationRun> runs;

  /// Calls `visit` with each symbol in turn.
  template <typename Visit> void expand(std::uint32_t pattern, Visit&& visit) const {
    for (const PatternItem& item : patterns[pattern]) {
      if (item.repetitions == 1)
        visit(item.index);
      else
        for (std::uint64_t left = item.repetitions; left > 0; --left) expand(item.index, visit);
    }
  }
  /// In the notation above.
  [[nodiscard]] std::string spell(std::uint32_t pattern) const;

  auto fields() { return std::tie(patterns, runs); }
};

/// Folds each repetition as soon as it is complete, so a regular iteration never takes up room.
class ControlCompressor {
public:
  explicit ControlCompressor(ControlTrace& trace) : trace_(trace) {}

  void add(std::uint32_t symbol);
  void endIteration(bool openedInvocation);
  /// How many items and runs it holds.
  [[nodiscard]] std::uint64_t size() const { return items_ + open_.size() + trace_.runs.size(); }

private:
  bool foldEnd();
  std::uint32_t intern(const Pattern& pattern);

  ControlTrace& trace_;
  Pattern open_;
  std::map<Pattern, std::uint32_t> known_;
  std::uint64_t items_ = 0;
};

} // namespace dp
