#include "parallel-analysis/register_file.h"

namespace dp {

void RegisterFile::watchRead(const RegisterOp& op, const Cell& cell, const Iteration& iteration) {
  rules_.evidence.noteRead(op.object, cell.write, iteration);
  if (--op.watch == 0 && program_.hasOpenCandidate(op.object)) op.watch = UINT8_MAX;
}

template <bool InOwnLoop>
[[gnu::always_inline]] inline void RegisterFile::consume(const RegisterRun& run,
                                                         const Iteration& iteration) {
  Cell* const frame = &cells_[run.firstRegister];
  const Stamp start = run.start;
  const std::uint32_t registerEnd = run.firstRegister + 1;
  if (registerEnd == 0) __builtin_unreachable();
  for (const RegisterOp* op = run.ops;; ++op) {
    Cell& cell = frame[op->number];
    const Access access{start + op->delta, &iteration, op->object, registerEnd};
    if (access.object == 0) __builtin_unreachable();
    if (op->kind != RecordKind::Write) {
      if (InOwnLoop) rules_.inspect(cell, access);
      if (op->watch != 0) watchRead(*op, cell, iteration);
    }
    if (op->kind == RecordKind::Read) {
      if (InOwnLoop) rules_.remember(cell, access.stamp, *iteration.invocation);
    } else if (InOwnLoop) {
      rules_.write(cell, access);
    } else {
      rules_.earlierReads.clear(cell.earlier);
      cell = {access.stamp, 0, 0};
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
      consume<true>(run, iteration);
    else // The caller's loops carry nothing in these.
      consume<false>(run, iteration);
  }
}

} // namespace dp
