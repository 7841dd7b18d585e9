#include "parallel-analysis/decoder.h"

#include "model/error.h"

#include <algorithm>

namespace dp {

using channel::Word;

namespace {

/// Leaves room for the batch in which it is passed.
constexpr Stamp kLastStamp = ~Stamp{0} - (~Stamp{0} >> 4U);

} // namespace

Decoder::Decoder(Program& program, EventTable& events, ControlObservations& seen,
                 std::size_t batchesInFlight)
    : program_(program), events_(events), seen_(seen), regions_(program, seen, batchesInFlight) {}

void Decoder::beginBatch(Batch& batch) {
  batch_ = &batch;
  records_ = 0;
  batchStart_ = now_;
  batch.ranges.clear();
  std::ranges::transform(batch.records, batch.ends.begin(), [](auto& own) { return own.get(); });
  regions_.beginBatch(batch);
}

bool Decoder::batchIsFull() const {
  return records_ >= Batch::kRecords ||
         batch_->iterations.size() >= batch_->inherited + Batch::kIterations;
}

void Decoder::endBatch() {
  if (now_ > kLastStamp)
    throw Error("the run is longer than {} instructions, which is the limit; use a smaller input",
                timeOf(kLastStamp));
  seen_.instructions += timeOf(now_ - batchStart_);
  regions_.endBatch();
  batch_->hits.reset(batch_->iterations.size());
}

void Decoder::endStream() {
  if (pendingCall_ != nullptr) regions_.raise(pendingCall_->subject);
  regions_.cutShort(now_);
}

std::size_t Decoder::decode(std::span<const Word> words) {
  Record** const ends = batch_->ends.data();
  const std::uint64_t shardMask = batch_->ends.size() - 1;
  const Word* next = words.data();
  const Word* const end = next + words.size();
  while (next < end && !batchIsFull()) {
    const Event* event = events_.find(*next);
    if (event == nullptr || event->words > end - next) [[unlikely]] {
      sawGarbage_ = true;
      return words.size();
    }
    if (pendingCall_ != nullptr) settleCall(*event);

    const Op* op = event->ops;
    const Op* const lastOp = op + event->opCount;
    while (op != lastOp) {
      if (op->kind > StepKind::Write) {
        execute(*op++, next);
        continue;
      }
      const Stamp base = now_ + stampOfSite(regions_.borrowedSite());
      const std::uint64_t registers = regions_.registerBase();
      const std::uint32_t iteration = regions_.iteration();
      do {
        const Word word = next[op->slot];
        const std::uint64_t address = (op->slot == kFrameSlot ? registers : word) + op->offset;
        if ((address & (op->extent - 1U)) == 0) [[likely]]
          *ends[(address >> kPageBits) & shardMask]++ = {address, base + op->delta, iteration,
                                                         op->subject};
        else
          addAccessRange(*op, address, op->extent);
      } while (++op != lastOp && op->kind <= StepKind::Write);
    }
    records_ += event->opCount;
    now_ += event->duration;
    next += event->words;
  }
  return next - words.data();
}

inline void Decoder::execute(const Op& op, const Word* words) {
  using enum StepKind;
  const Stamp now = now_ + op.delta;
  if (op.kind == Iterate) [[likely]]
    return regions_.iterate(op.subject, now);
  const Word word = words[op.slot];
  switch (op.kind) {
  case ReadRange:
  case WriteRange: return addAccessRange(op, word, words[op.extent]);
  case Birth: return addRange(RecordKind::Clear, now, word, {words[op.extent], op.subject});
  case Death: return addRange(RecordKind::Clear, now, word, {words[op.extent], 0});
  case Allocate: return allocate(word, words[op.extent]);
  case Free: return release(op, word);
  case Reallocate: return reallocate(op, word, words[op.extent + 1], words[op.extent]);
  case Finish: {
    const std::uint32_t last = regions_.iteration();
    if (const Stamp finalStart = regions_.finish(op.subject, now))
      broadcast({finalStart, now, last, Record::encode(RecordKind::LoopEnd, 0)});
    return;
  }
  case Leave: return regions_.leave(op.subject, now);
  case Enter:
    return regions_.enter(op.subject, *program_.functions[op.subject].facts, word, callSite_);
  case Return: return regions_.exit(now);
  case Resume: return regions_.resume(op.subject, word, now);
  case Call:
    callSite_ = siteOf(op.delta);
    if (op.subject != kNone) pendingCall_ = &op;
    return;
  case IndirectCall:
    callSite_ = siteOf(op.delta);
    if (word != channel::kFunctionMark && op.subject != kNone) regions_.raise(op.subject);
    return;
  case Obstacle: return regions_.raise(op.subject);
  case Read:
  case Write:
  case Iterate: return;
  }
}

void Decoder::settleCall(const Event& next) {
  const Op& call = *std::exchange(pendingCall_, nullptr);
  const Op& first = *next.ops;
  if (first.kind != StepKind::Enter ||
      std::ranges::count(program_.functions[first.subject]->symbols, call.symbol) == 0)
    regions_.raise(call.subject);
}

void Decoder::addAccessRange(const Op& op, std::uint64_t address, std::uint64_t bytes) {
  const Record access{.code = op.subject};
  addRange(access.kind() == RecordKind::Write ? RecordKind::WriteRange : RecordKind::ReadRange,
           stampOf(op), address, {bytes, access.subject()}, access.readsBound());
}

void Decoder::addRange(RecordKind kind, Stamp stamp, std::uint64_t address, Range range,
                       bool bound) {
  if (address == 0 || address >= kRegisterSpace || range.bytes == 0) return;
  range.bytes = std::min(range.bytes, kRegisterSpace - address);
  const Record record{address, stamp, regions_.iteration(),
                      Record::encode(kind, batch_->ranges.size(), bound)};
  batch_->ranges.push_back(range);
  const std::uint64_t shards = batch_->ends.size();
  const std::uint64_t first = address >> kPageBits;
  const std::uint64_t last = std::min((address + range.bytes - 1) >> kPageBits, first + shards - 1);
  for (std::uint64_t page = first; page <= last; ++page)
    *batch_->ends[page & (shards - 1)]++ = record;
}

void Decoder::broadcast(const Record& record) {
  for (Record*& end : batch_->ends) *end++ = record;
}

void Decoder::allocate(std::uint64_t address, std::uint64_t bytes) {
  if (address == 0) return;
  blockSizes_[address] = bytes;
  addRange(RecordKind::Clear, now_, address, {bytes, 0});
}

void Decoder::release(const Op& op, std::uint64_t address) {
  if (address == 0) return;
  const auto block = blockSizes_.extract(address);
  if (block.empty()) return regions_.raise(op.subject);
  addRange(RecordKind::Free, stampOf(op), address, {block.mapped(), 0});
}

void Decoder::reallocate(const Op& op, std::uint64_t from, std::uint64_t to, std::uint64_t bytes) {
  if (to == 0 && bytes != 0) return;
  const auto block = blockSizes_.find(from);
  const Range kept{block == blockSizes_.end() ? 0 : std::min(block->second, bytes), 0};
  addRange(RecordKind::ReadRange, stampOf(op), from, kept);
  release(op, from);
  allocate(to, bytes);
  addRange(RecordKind::WriteRange, stampOf(op), to, kept);
  records_ += 3;
}

} // namespace dp
