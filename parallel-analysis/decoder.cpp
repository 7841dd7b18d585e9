#include "parallel-analysis/decoder.h"

#include "model/error.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace dp {

using channel::Word;

namespace {

/// Leaves room for the batch in which it is passed.
constexpr Stamp kLastStamp = ~Stamp{0} - (~Stamp{0} >> 4U);

const AccessCode kAnyWrite(RecordKind::Write, 0);

} // namespace

Decoder::Decoder(Program& program, EventTable& events, ControlObservations& seen,
                 std::size_t batchesInFlight)
    : program_(program), events_(events), seen_(seen), regions_(program, seen, batchesInFlight) {}

void Decoder::beginBatch(Batch& batch) {
  batch_ = &batch;
  steps_ = 0;
  batchStart_ = now_;
  batch.ranges.clear();
  shardMask_ = batch.records.size() - 1;
  std::ranges::copy(batch.records, ends_.begin());
  nextRegisterRun_ = batch.registerRuns;
  batch.writtenRanges.clear();
  writes_.beginBatch(batch.writtenPages);
  regions_.beginBatch(batch);
}

void Decoder::endBatch() {
  if (now_ > kLastStamp)
    throw Error("the run is longer than {} instructions, which is the limit; use a smaller input",
                timeOf(kLastStamp));
  seen_.instructions += timeOf(now_ - batchStart_);
  regions_.endBatch(now_);
  std::copy_n(ends_.begin(), shardMask_ + 1, batch_->ends.begin());
  batch_->registerRunsEnd = nextRegisterRun_;
  batch_->objectCount = program_.objects.size();
  batch_->moduleCount = program_.modules.size();
  batch_->hits.reset();
  for (const RegionId region : std::exchange(seen_.newlyAbandoned, {})) events_.omit(region);
}

void Decoder::endStream() {
  if (pendingCall_ != nullptr) regions_.raise(pendingCall_->subject);
  nests_.endStream();
  regions_.cutShort(now_);
}

/// Reading again what the running loop has not written tells nothing new.
[[gnu::always_inline]] inline bool Decoder::repeats(MemoryOp& op, std::uint64_t address) {
  constexpr unsigned kMostCredit = 4096;
  const LastRead read{&op, address, regions_.context()};
  LastRead& last =
      lastReads_[reinterpret_cast<std::uintptr_t>(&op) / sizeof op % lastReads_.size()];
  if (last == read && writes_.unchangedSince(address, regions_.loopStart())) {
    op.credit = std::min(op.credit + 2U, kMostCredit);
    return true;
  }
  last = read;
  if (--op.credit == 0) op.suspectBits = op.strayBits();
  return false;
}

[[gnu::always_inline]] inline void Decoder::addRegisters(const Segment& segment, Stamp now) {
  if (segment.firstRegisterOp == nullptr) return;
  RegisterRun* const run = nextRegisterRun_++;
  claimAhead(run);
  *run = {segment.firstRegisterOp, now, static_cast<std::uint32_t>(regions_.iteration()),
          regions_.firstRegister()};
}

template <bool Scatters>
[[gnu::always_inline]] inline void Decoder::addAccesses(const Segment& segment, const Word* words,
                                                        Stamp now, Record*& next) {
  using Pair = std::uint64_t __attribute__((vector_size(16)));
  static_assert(std::endian::native == std::endian::little);
  addRegisters(segment, now);
  if (segment.accessOps == 0) return;

  for (const MemoryOp& op : segment.writes())
    writes_.note(words[op.slot] + op.offset, now + segment.op.delta);
  const Pair context{now + regions_.borrowedSite(), regions_.iteration()};
  MemoryOp* op = segment.firstAccess;
  const MemoryOp* const end = op + segment.accessOps;
  do {
    const std::uint64_t address = words[op->slot] + op->offset;
    if ((address & op->suspectBits) != 0) [[unlikely]] {
      if ((address & op->strayBits()) != 0) [[unlikely]] {
        if (!Scatters) ends_[0] = next;
        addRange(RecordKind::Range, context[0] + op->delta, {address, spanOf(op->delta), op->code});
        next = ends_[0];
        continue;
      }
      if (repeats(*op, address)) continue;
    }
    Record* const record = Scatters ? ends_[(address >> kPageBits) & shardMask_]++ : next++;
    claimAhead(record);
    record->address = address;
    Pair rest;
    std::memcpy(&rest, &op->delta, sizeof rest);
    rest += context;
    std::memcpy(&record->stamp, &rest, sizeof rest);
  } while (++op != end);
}

void Decoder::replay(const Segment& segment, const Word* words, Stamp now) {
  Record* unused = nullptr;
  addAccesses<true>(segment, words, now, unused);
}

void Decoder::replayRegisters(const Segment& segment, Stamp now) { addRegisters(segment, now); }

template <bool Scatters> std::size_t Decoder::decodeAs(std::span<const Word> words) {
  const Word* next = words.data();
  const Word* const end = next + words.size();
  Stamp now = now_;
  Record* out = ends_[0];
  const auto putBack = [&] {
    if (!Scatters) ends_[0] = out;
  };
  // One addition counts the accesses and the steps, as a batch has few of either.
  std::uint64_t counts = steps_;
  while (next < end && lowOf(counts) < Batch::kSteps) {
    fetchAhead(next);
    const Word* const event = next;
    const Segment* segment = events_.find(*event);
    if (segment == nullptr) [[unlikely]] {
      next = end + 1;
      break;
    }
    next += events_.wordsOf(*event);
    for (;; ++segment) {
      const Op& op = segment->op;
      if (op.kind == StepKind::Read) {
        // It has only accesses.
      } else if (op.kind == StepKind::Iterate) {
        regions_.iterate(op.subject, now + op.delta);
      } else if (op.kind == StepKind::Nest) [[unlikely]] {
        now_ = now;
        steps_ = lowOf(counts);
        putBack();
        if (!nests_.replay(op, event)) next = event;
        out = ends_[0];
        now = now_;
        counts = pairOf(highOf(counts), steps_);
        break;
      } else {
        putBack();
        execute(op, event, now + op.delta);
        if (pendingCall_ != nullptr && next < end) settleCall(*next);
        out = ends_[0];
      }
      addAccesses<Scatters>(*segment, event, now, out);
      if (segment->isLast) [[likely]] {
        counts += pairOf(segment->accessCount, segment->steps);
        now += segment->duration;
        break;
      }
    }
  }
  putBack();
  now_ = now;
  steps_ = lowOf(counts);
  seen_.accesses.all += highOf(counts);
  sawGarbage_ |= next > end;
  return std::min(next, end) - words.data();
}

std::size_t Decoder::decode(std::span<const Word> words) {
  if (pendingCall_ != nullptr && !words.empty()) settleCall(words.front());
  return shardMask_ == 0 ? decodeAs<false>(words) : decodeAs<true>(words);
}

void Decoder::execute(const Op& op, const Word* words, Stamp now) {
  using enum StepKind;
  const Stamp stamp = now + regions_.borrowedSite();
  const Word word = words[op.slot];
  switch (op.kind) {
  case ReadRange:
  case WriteRange: return addRange(RecordKind::Range, stamp, {word, words[op.extent], op.code()});
  case Gather: return nests_.gather({words + 1, op.extent});
  case BeginNest: return nests_.begin(op);
  case Birth:
    nests_.solutions.noteBirth(word, words[op.extent], op.subject);
    return addRange(RecordKind::Clear, now,
                    {word, words[op.extent], {RecordKind::Write, op.subject}});
  case Death: return addRange(RecordKind::Clear, now, {word, words[op.extent], kAnyWrite});
  case Allocate: return allocate(now, word, words[op.extent]);
  case Free: return release(op, stamp, word);
  case Reallocate: return reallocate(op, stamp, word, words[op.extent + 1], words[op.extent]);
  case Finish:
    if (regions_.isInnermost(op.subject)) endLoop(now, true);
    return;
  case Leave:
    while (regions_.isDeeperThan(op.subject)) endLoop(now, false);
    return;
  case Enter: return regions_.enter(op.subject, word, callSite_);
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
  case Statement: return regions_.reach(op.subject, op.symbol, now);
  case Obstacle: return regions_.raise(op.subject);
  case ObstacleToAll:
    if (word != 0) seen_.obstaclesToAll.insert(op.subject);
    return;
  case SetErrno:
    if (word != 0) regions_.errnoTrail.clear();
    return;
  case ChangeErrno: return regions_.errnoTrail.noteChange(op.subject);
  case ReadErrno:
    if (word == 0) return;
    regions_.errnoTrail.block(op.subject, seen_);
    return regions_.markStatements(op.subject);
  case Read:
  case Write:
  case Iterate:
  case Nest: return;
  }
}

void Decoder::settleCall(Word nextEvent) {
  const Op& call = *std::exchange(pendingCall_, nullptr);
  const Segment* next = events_.find(nextEvent);
  if (next == nullptr || next->op.kind != StepKind::Enter ||
      (next->op.symbol != call.symbol &&
       std::ranges::count(program_.functions[next->op.subject]->symbols, call.symbol) == 0))
    regions_.raise(call.subject);
}

void Decoder::endLoop(Stamp now, bool byItsCondition) {
  const RegionStack::Ending ending = regions_.end(now, byItsCondition);
  const std::uint32_t last = ending.iteration;
  const std::uint32_t overshot = ending.overshot ? 1 : 0;
  if (ending.tellRegisters) *nextRegisterRun_++ = {nullptr, now, last, overshot};
  if (ending.tellMemory)
    for (Record*& end : std::span(ends_.data(), shardMask_ + 1))
      *end++ = {0, now, last, {RecordKind::LoopEnd, overshot}};
}

void Decoder::addRange(RecordKind kind, Stamp stamp, Range range) {
  const std::uint64_t address = range.address;
  if (address == 0 || address >= kAddressLimit || range.bytes == 0) return;
  const std::uint64_t bytes = std::min(range.bytes, kAddressLimit - address);
  const Record record{address,
                      stamp,
                      static_cast<std::uint32_t>(regions_.iteration()),
                      {kind, static_cast<std::uint32_t>(batch_->ranges.size())}};
  const bool writes = countsAsWrite(range.code, stamp);
  if (writes) writes_.noteRange(address, bytes, stamp);
  if (writes && kind != RecordKind::Clear) batch_->writtenRanges.push_back(batch_->ranges.size());
  batch_->ranges.emplace_back(address, bytes, range.code, range.stride, range.quiet);
  const std::uint64_t shards = shardMask_ + 1;
  const std::uint64_t first = address >> kPageBits;
  const std::uint64_t last = std::min((address + bytes - 1) >> kPageBits, first + shards - 1);
  for (std::uint64_t page = first; page <= last; ++page) *ends_[page & (shards - 1)]++ = record;
}

void Decoder::allocate(Stamp now, std::uint64_t address, std::uint64_t bytes) {
  if (address == 0) return;
  blockSizes_[address] = bytes;
  addRange(RecordKind::Clear, now, {address, bytes, kAnyWrite});
}

void Decoder::release(const Op& op, Stamp stamp, std::uint64_t address) {
  if (address == 0) return;
  const auto block = blockSizes_.extract(address);
  if (block.empty()) return regions_.raise(op.subject);
  regions_.markStatements(kFrees);
  addRange(RecordKind::Free, stamp, {address, block.mapped(), kAnyWrite});
}

void Decoder::reallocate(const Op& op, Stamp stamp, std::uint64_t from, std::uint64_t to,
                         std::uint64_t bytes) {
  if (to == 0 && bytes != 0) return;
  const auto block = blockSizes_.find(from);
  const std::uint64_t kept = block == blockSizes_.end() ? 0 : std::min(block->second, bytes);
  addRange(RecordKind::Range, stamp, {from, kept, {RecordKind::Read, 0}});
  release(op, stamp, from);
  allocate(stamp, to, bytes);
  addRange(RecordKind::Range, stamp, {to, kept, kAnyWrite});
}

} // namespace dp
