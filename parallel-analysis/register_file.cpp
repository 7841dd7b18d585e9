#include "parallel-analysis/register_file.h"

namespace dp {
namespace {

struct RegisterAccess {
  static constexpr bool kNamed = false;

  Stamp stamp;
  const Iteration* iteration;
  const RegisterRun& run;
  const RegisterOp& op;

  [[nodiscard]] std::uint64_t storage() const { return pairOf(run.firstRegister + 1, op.object); }
};

} // namespace

[[gnu::noinline]] void RegisterFile::watchRead(const RegisterOp& op, const Cell& cell,
                                               const Iteration& iteration) {
  rules_.evidence.noteRead(op.object, cell.write, iteration);
  if (--op.watch == 0 && program_.hasOpenCandidate(op.object)) op.watch = UINT8_MAX;
}

[[gnu::always_inline]] inline void RegisterFile::consumeInOwnLoop(const RegisterRun& run,
                                                                  const Iteration& iteration) {
  using enum RegisterOp::Kind;
  Cell* const frame = &cells_[run.firstRegister];
  for (const RegisterOp* op = run.ops;; ++op) {
    Cell& cell = frame[op->number];
    const RegisterAccess access{run.start + op->delta, &iteration, run, *op};
    if (op->watch != 0) [[unlikely]]
      watchRead(*op, cell, iteration);
    if (op->kind <= Reread) {
      rules_.inspect(cell, access);
      if (op->kind == Read) rules_.remember(cell, access.stamp, *iteration.invocation);
    } else {
      if (op->kind == Write)
        rules_.write<false>(cell, access);
      else
        rules_.write<true>(cell, access);
      cell.write = run.start + op->lastWrite;
      if (op->readAfter != 0) cell.read = run.start + op->readAfter;
    }
    if (op->last) break;
  }
}

/// The caller's loops carry nothing in these registers.
[[gnu::noinline]] void RegisterFile::consumeOutsideLoops(const RegisterRun& run,
                                                         const Iteration& iteration) {
  for (const RegisterOp* op = run.ops;; ++op) {
    Cell& cell = cells_[run.firstRegister + op->number];
    if (op->watch != 0) watchRead(*op, cell, iteration);
    if (op->kind >= RegisterOp::Kind::Write) {
      rules_.earlierReads.clear(cell.earlier);
      cell = {run.start + op->lastWrite, 0, 0};
    }
    if (op->last) break;
  }
}

void RegisterFile::consume(Batch& batch) {
  rules_.beginBatch(batch);
  growTo(cells_, batch.registerCount);
  const Iteration* const iterations = batch.iterations.data();
  for (const RegisterRun& run : std::span(batch.registerRuns, batch.registerRunsEnd)) {
    const Iteration& iteration = Batch::iterationAt(iterations, run.iteration);
    fetchAhead(&run);
    fetchAhead(&iteration);
    if (run.ops == nullptr) [[unlikely]]
      rules_.evidence.noteLoopEnd(iteration, run.start, run.firstRegister != 0);
    else if (run.firstRegister < iteration.invocation->registerEnd)
      consumeInOwnLoop(run, iteration);
    else
      consumeOutsideLoops(run, iteration);
  }
}

} // namespace dp
