#include "parallel-analysis/register_file.h"

namespace dp {
namespace {

[[gnu::always_inline]] inline void hit(const Shortcut& shortcut, const RegisterOp& op,
                                       const Iteration& carrier) {
  shortcut.rows[0].hit(carrier);
  if (op.sinks.size() > 1) shortcut.rows[1].hit(carrier);
}

/// The current iteration of the loop that carries a source from before the innermost, or null.
[[gnu::always_inline]] inline const Iteration* outerCarrier(Stamp source, const RegisterRun& run,
                                                            const Iteration& current) {
  if (source >= current.quietFrom) return nullptr;
  const Iteration& common = *current.invocation->firstAfter(source).around;
  // A callee's registers are new in each call, though their cells are not.
  return source < common.start && run.firstRegister < common.invocation->registerEnd ? &common
                                                                                     : nullptr;
}

} // namespace

[[gnu::noinline]] void RegisterFile::watchRead(const RegisterOp& op, const Cell& cell,
                                               const Iteration& iteration) {
  evidence_.noteRead(op.object, cell.write, iteration);
  if (--op.watch == 0 && program_.hasOpenCandidate(op.object)) op.watch = UINT8_MAX;
}

[[gnu::noinline]] void RegisterFile::noteFlow(const RegisterRun& run, const RegisterOp& op,
                                              Stamp write, const Iteration& carrier,
                                              Shortcut* own) {
  std::array sinks{op.sinks.front(), op.sinks.back()};
  for (Sink& sink : sinks) sink.stamp += run.start;
  if (op.sinks.size() == 1)
    dependences_.noteFlow(op.tag, std::array{sinks[0]}, write, carrier, op.object, own);
  else
    dependences_.noteFlow(op.tag, sinks, write, carrier, op.object, own);
}

[[gnu::always_inline]] inline void RegisterFile::dependOnWrite(const RegisterRun& run,
                                                               const RegisterOp& op, Stamp write,
                                                               const Iteration& current) {
  if (write >= current.start) return;
  if (write >= current.loopStart) {
    if (Shortcut& own = op.flows[scaledWayOf(write) / kWayStep];
        own.takesFlow(Shortcut::flowKey(write, current), write, current)) [[likely]]
      hit(own, op, current);
    else
      noteFlow(run, op, write, current, &own);
  } else if (const Iteration* carrier = outerCarrier(write, run, current)) {
    const std::uint64_t key = op.tag.bits | Shortcut::flowKey(write, *carrier);
    if (const Shortcut& shared = dependences_.find(key, op.tag.variant);
        shared.variant == op.tag.variant && shared.takesFlow(key, write, *carrier)) [[likely]]
      hit(shared, op, *carrier);
    else
      noteFlow(run, op, write, *carrier, nullptr);
  }
}

[[gnu::always_inline]] inline void RegisterFile::dependOnRead(const RegisterRun& run,
                                                              const RegisterOp& op, Stamp read,
                                                              const Iteration& current) {
  if (read >= current.start) return;
  const bool inner = read >= current.loopStart;
  const Iteration* carrier = inner ? &current : outerCarrier(read, run, current);
  if (carrier == nullptr) return;
  const Stamp sink = run.start + op.sinks.back().stamp;
  const std::uint64_t key =
      (inner ? 0 : SinkTag::ofWar(sink, op.object).bits) | Shortcut::warKey(*carrier);
  if (const Shortcut& known = inner ? op.war : dependences_.find(key, op.object);
      known.takesWar(key, false)) [[likely]]
    known.rows[0].hit(*carrier);
  else
    dependences_.noteWar(sink, read, *carrier, op.object, false, inner ? &op.war : nullptr);
}

[[gnu::noinline]] void RegisterFile::dependOnEarlierReads(const RegisterRun& run,
                                                          const RegisterOp& op, Cell& cell,
                                                          const Iteration& current) {
  for (; cell.earlier != 0; earlierReads_.pop(cell.earlier))
    dependOnRead(run, op, EarlierReads::top(cell.earlier), current);
}

[[gnu::noinline]] void RegisterFile::keepEarlier(Cell& cell, Stamp last, const Iteration& current) {
  if (last < current.quietFrom)
    earlierReads_.keepIfCarried(cell.earlier, last, current.invocation->firstAfter(last));
}

[[gnu::always_inline]] inline void RegisterFile::consumeInOwnLoop(const RegisterRun& run,
                                                                  const Iteration& iteration) {
  using enum RegisterOp::Kind;
  Cell* const frame = &cells_[run.firstRegister];
  for (const RegisterOp* op = run.ops;; ++op) {
    Cell& cell = frame[op->number];
    if (op->kind != Write && cell.write < iteration.loopStart) {
      // Reading the same value again tells nothing new.
      const Stamp invocation = iteration.loopStart ^ stream_;
      if (op->readsInputOf == invocation) [[likely]] {
        if (op->last) break;
        continue;
      }
      op->readsInputOf = invocation;
    }
    if (op->watch != 0) [[unlikely]]
      watchRead(*op, cell, iteration);
    dependOnWrite(run, *op, cell.write, iteration);
    if (op->kind == Write) {
      if (cell.read != 0) {
        dependOnRead(run, *op, cell.read, iteration);
        if (cell.earlier != 0) [[unlikely]]
          dependOnEarlierReads(run, *op, cell, iteration);
      }
      cell.write = run.start + op->lastWrite;
      cell.read = op->readAfter == 0 ? 0 : run.start + op->readAfter;
    } else if (cell.read < iteration.loopStart && op->kind == Read) {
      if (const Stamp last =
              cell.keepRead(run.start + op->sinks.front().stamp, iteration.loopStart);
          last != 0) [[unlikely]]
        keepEarlier(cell, last, iteration);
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
    if (op->kind == RegisterOp::Kind::Write) {
      earlierReads_.clear(cell.earlier);
      cell = {run.start + op->lastWrite, 0, 0};
    }
    if (op->last) break;
  }
}

void RegisterFile::consume(Batch& batch) {
  dependences_.beginBatch(batch);
  evidence_.beginBatch(batch);
  growTo(cells_, batch.registerCount);
  const Iteration* const iterations = batch.iterations.data();
  for (const RegisterRun& run : std::span(batch.registerRuns, batch.registerRunsEnd)) {
    const Iteration& iteration = Batch::iterationAt(iterations, run.iteration);
    fetchAhead(&run);
    fetchAhead(&iteration);
    fetchAhead(iteration.invocation);
    if (run.ops == nullptr) [[unlikely]]
      evidence_.noteLoopEnd(iteration, run.start, run.firstRegister != 0);
    else if (run.firstRegister < iteration.invocation->registerEnd) [[likely]]
      consumeInOwnLoop(run, iteration);
    else
      consumeOutsideLoops(run, iteration);
  }
  dependences_.endBatch();
}

} // namespace dp
