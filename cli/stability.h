#pragma once

#include "model/findings.h"
#include "model/profile.h"

namespace dp::cli {

/// What each run, judged by itself, says of the loops.
class RunVerdicts {
public:
  /// `alone` are the findings for its loops, in their order.
  void add(const Profile& run, const std::vector<LoopFinding>& alone);
  /// `loops` are the findings for those of `sum`, in their order.
  void fillIn(const Profile& sum, std::vector<LoopFinding>& loops) &&;

private:
  std::size_t runs_ = 0;
  std::map<std::pair<Location, std::uint32_t>, std::vector<VerdictOfRun>> byPlace_;
};

} // namespace dp::cli
