// Finds the dependences through scalars in registers. They have a cell each, stacked by frame.
#pragma once

#include "parallel-analysis/cell_rules.h"

namespace dp {

class RegisterFile {
public:
  explicit RegisterFile(Program& program) : rules_(program) {}

  void consume(Batch& batch);
  void handOver(DataObservations& seen) { rules_.handOver(seen); }

private:
  CellRules rules_;
  std::vector<Cell> cells_;
};

} // namespace dp
