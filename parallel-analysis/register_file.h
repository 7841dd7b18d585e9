// Finds the dependences through scalars in registers. They have a cell each, stacked by frame.
// What flows between statements through them is known from the text.
#pragma once

#include "parallel-analysis/clause_evidence.h"
#include "parallel-analysis/dependence_log.h"
#include "parallel-analysis/earlier_reads.h"
#include "parallel-analysis/register_ops.h"

namespace dp {

class RegisterFile {
public:
  /// `stream` is a number that no other stream has.
  RegisterFile(Program& program, std::uint64_t stream)
      : stream_(stream), program_(program), dependences_(program), evidence_(program, true) {}

  void consume(Batch& batch);
  void handOver(DataObservations& seen) { dependences_.handOver(seen); }

private:
  void consumeInOwnLoop(const RegisterRun& run, const Iteration& iteration);
  void consumeOutsideLoops(const RegisterRun& run, const Iteration& iteration);
  void watchRead(const RegisterOp& op, const Cell& cell, const Iteration& iteration);
  void noteFlow(const RegisterRun& run, const RegisterOp& op, Stamp write, const Iteration& carrier,
                Shortcut* own);
  void dependOnWrite(const RegisterRun& run, const RegisterOp& op, Stamp write,
                     const Iteration& current);
  void dependOnRead(const RegisterRun& run, const RegisterOp& op, Stamp read,
                    const Iteration& current);
  void dependOnEarlierReads(const RegisterRun& run, const RegisterOp& op, Cell& cell,
                            const Iteration& current);
  void keepEarlier(Cell& cell, Stamp last, const Iteration& current);

  std::uint64_t stream_; ///< Streams share the ops, and have clocks of their own.
  Program& program_;
  DependenceLog dependences_;
  ClauseEvidence evidence_;
  EarlierReads earlierReads_;
  std::vector<Cell> cells_;
};

} // namespace dp
