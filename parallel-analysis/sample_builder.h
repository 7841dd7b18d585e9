// Restates the samples of all streams in the source's terms.
#pragma once

#include "parallel-analysis/window_collector.h"

namespace dp {

class SampleBuilder {
public:
  void add(std::vector<StreamSample> ofStream);
  /// Only the hottest loops keep their windows.
  [[nodiscard]] StoredSamples build(const Program& program, const ControlObservations& control);

private:
  /// For each loop, the samples of the few streams that ran it most.
  std::map<LoopId, std::vector<StreamSample>> samples_;
};

} // namespace dp
