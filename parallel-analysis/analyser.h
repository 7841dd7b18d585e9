#pragma once

#include "model/profile.h"
#include "parallel-analysis/event_tap.h"

#include <memory>

namespace dp {

struct AnalysisOptions {
  unsigned jobs = 1;
  bool everyIteration = false; ///< Proved loops write their events as others do.
  bool loopsOnly = false;      ///< No region's statements are followed.
};

/// Profiles the instrumented programs that this process starts while the analyser exists.
class Analyser {
public:
  explicit Analyser(const AnalysisOptions& options);
  ~Analyser();

  /// Must precede `analyse`.
  void showEventsTo(EventTap* tap);

  /// Analyses events as they come, until `programEnded` has been called and all are read. The run
  /// has no modules if nothing instrumented ran. If this throws, the program runs on unobserved.
  Run analyse();

  /// Any thread may call these.
  void programEnded(bool normally);
  [[nodiscard]] std::uint64_t instructionsSoFar() const;

private:
  class Pipeline;
  std::unique_ptr<Pipeline> pipeline_;
};

} // namespace dp
