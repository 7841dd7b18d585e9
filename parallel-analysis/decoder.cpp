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
  writes_.beginBatch(batch.writtenPages.data());
  regions_.beginBatch(batch);
}

void Decoder::endBatch() {
  if (now_ > kLastStamp)
    throw Error("the run is longer than {} instructions, which is the limit; use a smaller input",
                timeOf(kLastStamp));
  seen_.accesses.all += highOf(steps_);
  seen_.instructions += timeOf(now_ - batchStart_);
  regions_.endBatch(now_);
  std::copy_n(ends_.begin(), shardMask_ + 1, batch_->ends.begin());
  batch_->registerRunsEnd = nextRegisterRun_;
  batch_->writtenPages = {batch_->writtenPages.data(), writes_.endOfPages()};
  batch_->objectCount = program_.objects.size();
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
                                                        Cursor& cursor) {
  using Pair = std::uint64_t __attribute__((vector_size(16)));
  static_assert(std::endian::native == std::endian::little);
  addRegisters(segment, cursor.now);
  MemoryOp* op = segment.firstAccess;
  if (op == nullptr) return;
  const Pair context{cursor.now + regions_.borrowedSite(), regions_.iteration()};
  for (;; ++op) {
    const std::uint64_t address = words[op->slot] + op->offset;
    if ((address & op->suspectBits) != 0) [[unlikely]] {
      if ((address & op->strayBits()) != 0) [[unlikely]] {
        if (!Scatters) ends_[0] = cursor.record;
        addFromStray(op, words, cursor.now);
        cursor.record = ends_[0];
        return;
      }
      if (repeats(*op, address)) {
        if (op->sequel != MemoryOp::kNothing) return;
        continue;
      }
    }
    Record* const record =
        Scatters ? ends_[(address >> kPageBits) & shardMask_]++ : cursor.record++;
    claimAhead(record);
    record->address = address;
    Pair rest;
    std::memcpy(&rest, std::assume_aligned<sizeof rest>(&op->delta), sizeof rest);
    rest += context;
    std::memcpy(&record->stamp, &rest, sizeof rest);
    const unsigned sequel = op->sequel;
    if (sequel == MemoryOp::kNothing) continue;
    if (sequel == MemoryOp::kEndSegment) return;
    writes_.note(address, rest[0]);
    if (sequel != MemoryOp::kNoteWrite) return;
  }
}

[[gnu::noinline]] void Decoder::addFromStray(MemoryOp* op, const Word* words, Stamp now) {
  addRange(RecordKind::Range, now + regions_.borrowedSite() + op->delta,
           words[op->slot] + op->offset, spanOf(op->delta), op->code);
  if ((op->sequel & MemoryOp::kEndSegment) == 0) replay({.firstAccess = op + 1}, words, now);
}

void Decoder::replay(const Segment& segment, const Word* words, Stamp now) {
  Cursor cursor{now, nullptr};
  addAccesses<true>(segment, words, cursor);
}

void Decoder::replayRegisters(const Segment& segment, Stamp now) { addRegisters(segment, now); }

[[gnu::always_inline]] inline void Decoder::call(const Op& op, const Word* next) {
  callSite_ = siteOf(op.delta);
  if (next < end_) {
    const EventTable::Entry entry = events_.entryOf(*next);
    if (entry.isReady() && entry.firstSegment()->op.kind == StepKind::Enter &&
        entry.firstSegment()->op.symbol == op.symbol) [[likely]]
      return;
  }
  if (op.subject == kNone) return;
  pendingCall_ = &op;
  if (next < end_) settleCall(*next);
}

/// It keeps no more in variables than a call preserves registers.
template <bool Scatters> const Word* Decoder::decodeAs(const Word* next) {
  using enum StepKind;
  Cursor cursor{now_, ends_[0]};
  const auto aside = [&](auto call) __attribute__((always_inline)) {
    if (!Scatters) ends_[0] = cursor.record;
    now_ = cursor.now;
    call();
    cursor = {now_, ends_[0]};
  };
  while (next < end_ && !batchIsFull()) {
    fetchAhead(next);
    const Word* const event = next;
    const EventTable::Entry entry = events_.entryOf(*event);
    if (!entry.isReady()) [[unlikely]] {
      if (events_.find(*event) == nullptr) next = end_ + 1;
      continue;
    }
    next += entry.words();
    for (const Segment* segment = entry.firstSegment();; ++segment) {
      const Op& op = segment->op;
      if (op.kind == Read) [[likely]] {
        // It has only accesses.
      } else if (op.kind == Iterate) {
        regions_.iterate(op.subject, cursor.now + op.delta);
      } else if (op.kind == Enter) {
        regions_.enter(op.subject, event[op.slot], callSite_);
      } else if (op.kind == Return) {
        regions_.exit(cursor.now + op.delta);
      } else if (op.kind == Call) {
        call(op, next);
      } else if (op.kind == Nest) [[unlikely]] {
        aside([&] { next = nests_.replay(op, event) ? next : event; });
        break;
      } else {
        aside([&] { execute(op, event, now_ + op.delta); });
      }
      addAccesses<Scatters>(*segment, event, cursor);
      if (segment->isLast) [[likely]] {
        steps_ += pairOf(segment->accessCount, segment->steps);
        cursor.now += segment->duration;
        break;
      }
    }
  }
  aside([] {});
  return next;
}

std::size_t Decoder::decode(std::span<const Word> words) {
  if (pendingCall_ != nullptr && !words.empty()) settleCall(words.front());
  end_ = words.data() + words.size();
  const Word* const next =
      shardMask_ == 0 ? decodeAs<false>(words.data()) : decodeAs<true>(words.data());
  sawGarbage_ |= next > end_;
  return std::min(next, end_) - words.data();
}

void Decoder::execute(const Op& op, const Word* words, Stamp now) {
  using enum StepKind;
  const Stamp stamp = now + regions_.borrowedSite();
  const Word word = words[op.slot];
  switch (op.kind) {
  case ReadRange:
  case WriteRange: return addRange(RecordKind::Range, stamp, word, words[op.extent], op.code());
  case Gather: return nests_.gather({words + 1, op.extent});
  case BeginNest: return nests_.begin(op);
  case Birth:
    nests_.solutions.noteBirth(word, words[op.extent], op.subject);
    return forget(word, words[op.extent], op.subject, now);
  case Death: return forget(word, words[op.extent], 0, now);
  case Allocate: return allocate(now, word, words[op.extent]);
  case Free: return release(op, stamp, word);
  case Reallocate: return reallocate(op, stamp, word, words[op.extent + 1], words[op.extent]);
  case Finish:
    if (regions_.isInnermost(op.subject)) endLoop(now, true);
    return;
  case Leave:
    while (regions_.isDeeperThan(op.subject)) endLoop(now, false);
    return;
  case Resume: return regions_.resume(op.subject, word, now);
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
  case Enter:
  case Return:
  case Call:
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

void Decoder::addRange(RecordKind kind, Stamp stamp, std::uint64_t address, std::uint64_t bytes,
                       AccessCode code, std::uint32_t stride, bool quiet) {
  if (address == 0 || address >= kAddressLimit || bytes == 0) return;
  bytes = std::min(bytes, kAddressLimit - address);
  const std::uint32_t index = batch_->ranges.size();
  const auto iteration = static_cast<std::uint32_t>(regions_.iteration());
  const bool writes = countsAsWrite(code, stamp);
  if (writes) writes_.noteRange(address, bytes, stamp);
  if (writes && kind != RecordKind::Clear) batch_->writtenRanges.push_back(index);
  batch_->ranges.emplace_back(address, bytes, code, stride, quiet);
  const std::uint64_t shards = shardMask_ + 1;
  const std::uint64_t first = address >> kPageBits;
  const std::uint64_t last = std::min((address + bytes - 1) >> kPageBits, first + shards - 1);
  for (std::uint64_t page = first; page <= last; ++page)
    *ends_[page & (shards - 1)]++ = {address, stamp, iteration, {kind, index}};
}

inline void Decoder::forget(std::uint64_t address, std::uint64_t bytes, ObjectId born, Stamp now) {
  const bool isOneCell = bytes <= 8 && std::has_single_bit(bytes) && address != 0 &&
                         (address & ((bytes - 1) | -kAddressLimit)) == 0;
  if (!isOneCell)
    return addRange(RecordKind::Clear, now, address, bytes, {RecordKind::Write, born});
  writes_.noteWord(address / 8, now);
  *ends_[(address >> kPageBits) & shardMask_]++ = {address,
                                                   (now & ~kSpanMask) | spanCode(bytes),
                                                   static_cast<std::uint32_t>(regions_.iteration()),
                                                   {RecordKind::ClearCell, born}};
}

void Decoder::allocate(Stamp now, std::uint64_t address, std::uint64_t bytes) {
  if (address == 0) return;
  blockSizes_[address] = bytes;
  forget(address, bytes, 0, now);
}

void Decoder::release(const Op& op, Stamp stamp, std::uint64_t address) {
  if (address == 0) return;
  const auto block = blockSizes_.extract(address);
  if (block.empty()) return regions_.raise(op.subject);
  regions_.markStatements(kFrees);
  addRange(RecordKind::Free, stamp, address, block.mapped(), kAnyWrite);
}

void Decoder::reallocate(const Op& op, Stamp stamp, std::uint64_t from, std::uint64_t to,
                         std::uint64_t bytes) {
  if (to == 0 && bytes != 0) return;
  const auto block = blockSizes_.find(from);
  const std::uint64_t kept = block == blockSizes_.end() ? 0 : std::min(block->second, bytes);
  addRange(RecordKind::Range, stamp, from, kept, {RecordKind::Read, 0});
  release(op, stamp, from);
  allocate(stamp, to, bytes);
  addRange(RecordKind::Range, stamp, to, kept, kAnyWrite);
}

} // namespace dp
