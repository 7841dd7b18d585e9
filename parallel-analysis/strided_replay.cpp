// Decodes the events that stand for many iterations.
#include "parallel-analysis/decoder.h"

namespace dp {

using channel::Word;

namespace {

/// A shorter loop is quicker to go through than to check.
constexpr std::uint64_t kMinSweptIterations = 8;

} // namespace

bool Decoder::repeat(const Op& op, const Word* words) {
  Segment& body = *events_.find(op.symbol);
  const Strides strides(words);
  const std::uint64_t count = strides.count();
  if (repeated_ == 0 && count >= kMinSweptIterations && !everyIteration_ &&
      strides.isSteady(body.accesses)) {
    // The last goes by itself, since it may be the final one, which `lastprivate` is about.
    addIteration(body, strides, 0);
    addSteadyIterations(body, strides, 1, count - 2);
    repeated_ = count - 1;
  }
  do {
    addIteration(body, strides, repeated_++);
  } while (repeated_ < count && !batchIsFull());
  if (repeated_ < count) return false;
  repeated_ = 0;
  return true;
}

void Decoder::addIteration(Segment& body, const Strides& strides, std::uint64_t number) {
  Word words[channel::kMaxEventWords];
  for (std::size_t slot = 1; slot < body.words; ++slot) words[slot] = strides.wordAt(slot, number);
  regions_.iterate(body.op.subject, now_ + body.op.delta);
  replay(body, words, now_);
  steps_ += body.steps;
  now_ += body.duration;
}

/// One iteration stands for them all. Outer loops cannot tell their times apart, and this loop
/// carries only what runs from one iteration to the next through a fixed address.
void Decoder::addSteadyIterations(Segment& body, const Strides& strides, std::uint64_t first,
                                  std::uint64_t count) {
  constexpr std::uint64_t kElementsPerStep = 16;
  regions_.iterate(body.op.subject, now_ + body.op.delta);
  regions_.standIn(count - 1);
  replayRegisters(body, now_);
  for (const MemoryOp& op : body.accesses)
    addRange(RecordKind::Range, now_ + op.delta, strides.rangeOf(op, first, count));
  steps_ += body.steps + body.accesses.size() * count / kElementsPerStep;
  now_ += body.duration * count;
}

} // namespace dp
