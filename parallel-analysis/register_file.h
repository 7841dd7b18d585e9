// Finds the dependences through scalars in registers. They have a cell each, stacked by frame.
#pragma once

#include "parallel-analysis/cell_rules.h"

namespace dp {

class RegisterFile {
public:
  explicit RegisterFile(Program& program) : program_(program), rules_(program) {}

  void consume(Batch& batch);
  void handOver(DataObservations& seen) { rules_.handOver(seen); }

private:
  void consumeInOwnLoop(const RegisterRun& run, const Iteration& iteration);
  void consumeOutsideLoops(const RegisterRun& run, const Iteration& iteration);
  void watchRead(const RegisterOp& op, const Cell& cell, const Iteration& iteration);

  Program& program_;
  CellRules rules_;
  std::vector<Cell> cells_;
};

} // namespace dp
