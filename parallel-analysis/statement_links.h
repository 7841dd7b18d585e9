// Notes one stage's dependences between the statements of one run of a region.
#pragma once

#include "parallel-analysis/mapping.h"
#include "parallel-analysis/observations.h"
#include "parallel-analysis/regions.h"

namespace dp {

class StatementLinks {
public:
  /// `source` lies in an earlier statement of the region's run than `later`, where `sink` is.
  /// Returns the times whose sources would tell the same sink nothing new.
  TimeSpan note(DependenceKind kind, Stamp source, Stamp sink, const Invocation& later,
                ObjectId object);

  /// Whether true dependences are known to lead to the statement from the one so far back.
  [[nodiscard]] bool waitsFor(const StatementRun& run, std::uint32_t back) const {
    return run.region < ancestors_.size() && run.index < ancestors_[run.region].size() &&
           ancestors_[run.region][run.index][run.index - back];
  }

  /// The true dependences that have been found since the last call.
  std::vector<StatementLink> takeNewWaits() { return std::exchange(newWaits_, {}); }
  /// One that was found elsewhere.
  void addWait(const StatementLink& link);

  void handOver(DataObservations& seen) { seen.statementLinks.merge(links_); }

private:
  /// The statements that a sink is known to depend on: bit 0 for the one just before it.
  struct Sources {
    std::uint64_t sink;
    std::uint64_t regionAndObject;
    std::uint64_t known;
  };
  static constexpr unsigned kRecentBits = 11;

  void add(const StatementLink& link);

  SparseTable<Sources, 1U << kRecentBits> recent_;
  std::set<StatementLink> links_;
  std::vector<StatementLink> newWaits_;
  std::vector<Ancestors> ancestors_; ///< By region.
};

} // namespace dp
