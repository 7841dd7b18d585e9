// A page that has mostly been swept needs no cell for each element. It keeps one for each run of
// bytes that share their history, so a sweep costs the same however long it is.
#pragma once

#include "parallel-analysis/earlier_reads.h"

#include <algorithm>

namespace dp {

class PageRuns {
public:
  struct Run {
    std::uint32_t end; ///< Within the page.
    Cell cell;         ///< Its span is only that of the last access.
  };

  /// Whether an access of these bytes, in elements of this size, is worth keeping the runs for.
  /// It never is if it would find an element in two of them.
  bool admits(std::uint32_t begin, std::uint32_t end, unsigned element) {
    credit_ = end - begin >= kLongAccess ? kShortAccesses : credit_ - 1;
    return credit_ >= 0 && runs_.size() <= kMaxRuns &&
           std::ranges::none_of(runs_, [&](const Run& run) {
             return run.end > begin && run.end < end && (run.end & (element - 1)) != 0;
           });
  }

  /// Calls `visit(cell, offset)` for the runs that tile the bytes.
  void forEach(std::uint32_t begin, std::uint32_t end, EarlierReads& earlierReads, auto visit) {
    const std::size_t first = splitAt(begin, earlierReads);
    const std::size_t last = splitAt(end, earlierReads);
    for (std::size_t run = first; run < last; begin = runs_[run++].end)
      visit(runs_[run].cell, begin);
    // Going backwards keeps the later end of two runs that have become alike.
    const auto repeats = std::ranges::unique(runs_ | std::views::reverse, {}, &Run::cell);
    runs_.erase(runs_.begin(), repeats.begin().base());
  }

  std::vector<Run> take() && { return std::move(runs_); }

private:
  static constexpr std::uint32_t kLongAccess = 128;
  static constexpr int kShortAccesses = 64;
  static constexpr std::size_t kMaxRuns = 48;

  /// Returns the index of the run that then starts there.
  std::size_t splitAt(std::uint32_t offset, EarlierReads& earlierReads) {
    const auto run = std::ranges::upper_bound(runs_, offset, {}, &Run::end);
    const std::size_t index = run - runs_.begin();
    if (offset == (index == 0 ? 0 : run[-1].end)) return index;
    runs_.insert(run,
                 {offset, {run->cell.write, run->cell.read, earlierReads.copy(run->cell.earlier)}});
    return index + 1;
  }

  std::vector<Run> runs_{{kPageBytes, {}}};
  /// Short accesses are far quicker on cells. A sweep's first iteration is a few of them.
  int credit_ = 8;
};

} // namespace dp
