#include "parallel-analysis/register_file.h"

namespace dp {

void RegisterFile::consume(Batch& batch) {
  rules_.beginBatch(batch);
  const Iteration* const iterations = batch.iterations.data();
  for (const RegisterRun& run : std::span(batch.registerRuns, batch.registerRunsEnd)) {
    const Iteration& iteration = iterations[run.iteration];
    if (run.ops == nullptr) {
      rules_.evidence.noteLoopEnd(iteration, run.start);
      continue;
    }
    for (const RegisterOp* op = run.ops;; ++op) {
      const std::uint32_t index = run.firstRegister + op->number;
      Cell& cell = growTo(cells_, index);
      const Access access{run.start + op->delta, &iteration, op->code.subject(), index + 1};
      const RecordKind kind = op->code.kind();
      if (kind != RecordKind::Write) rules_.inspect(cell, access);
      if (kind == RecordKind::Read)
        rules_.remember(cell, access.stamp, *iteration.invocation);
      else
        rules_.write(cell, access);
      if (op->last) break;
    }
  }
}

} // namespace dp
