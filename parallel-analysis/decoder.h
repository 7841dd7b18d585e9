// Turns a stream's events into timed records, and scatters them to the shards by page.
#pragma once

#include "model/channel.h"
#include "parallel-analysis/event_table.h"
#include "parallel-analysis/nest_replay.h"
#include "parallel-analysis/recent_writes.h"
#include "parallel-analysis/region_stack.h"

namespace dp {

class Decoder {
public:
  Decoder(Program& program, EventTable& events, ControlObservations& seen,
          std::size_t batchesInFlight);

  void beginBatch(Batch& batch);
  /// Decodes whole events until the batch is full, and returns how many words they took.
  std::size_t decode(std::span<const channel::Word> words);
  [[nodiscard]] bool batchIsFull() const { return lowOf(steps_) >= Batch::kSteps; }
  void endBatch();
  /// No more events will come. Must precede the last `endBatch`.
  void endStream();
  void handOver(DataObservations& seen) { nests_.handOver(seen); }

  /// Some words were not events. Only a program that overwrites its own buffers can cause that.
  [[nodiscard]] bool sawGarbage() const { return sawGarbage_; }

private:
  friend class NestReplay;

  /// What changes with nearly every event. A loop keeps this in registers.
  struct Cursor {
    Stamp now;
    Record* record; ///< The next, unless records are scattered to several shards.
  };

  /// Returns the first word that it has not decoded.
  template <bool Scatters> const channel::Word* decodeAs(const channel::Word* next);
  /// `next` is the word after the call's event.
  void call(const Op& op, const channel::Word* next);
  void execute(const Op& op, const channel::Word* words, Stamp now);
  void settleCall(channel::Word nextEvent);
  bool repeats(MemoryOp& op, std::uint64_t address);
  void addRegisters(const Segment& segment, Stamp now);
  template <bool Scatters>
  void addAccesses(const Segment& segment, const channel::Word* words, Cursor& cursor);
  /// Takes an access that is not aligned, and the rest of its segment.
  void addFromStray(MemoryOp* op, const channel::Word* words, Stamp now);
  /// As the two above, which are inlined into `decode`.
  void replay(const Segment& segment, const channel::Word* words, Stamp now);
  void replayRegisters(const Segment& segment, Stamp now);
  /// A variable's life begins, or with object 0, any storage's begins or ends.
  void forget(std::uint64_t address, std::uint64_t bytes, ObjectId born, Stamp now);
  /// It takes a Range in pieces, as copying one that has just been filled would stall.
  void addRange(RecordKind kind, Stamp stamp, std::uint64_t address, std::uint64_t bytes,
                AccessCode code, std::uint32_t stride = 0, bool quiet = false);
  void endLoop(Stamp now, bool byItsCondition);
  void allocate(Stamp now, std::uint64_t address, std::uint64_t bytes);
  void release(const Op& op, Stamp stamp, std::uint64_t address);
  void reallocate(const Op& op, Stamp stamp, std::uint64_t from, std::uint64_t to,
                  std::uint64_t bytes);

  Program& program_;
  EventTable& events_;
  ControlObservations& seen_;
  RegionStack regions_;
  Batch* batch_ = nullptr;
  std::uint64_t shardMask_ = 0;
  /// Where the batch's next records go. They are a load nearer here.
  std::array<Record*, Batch::kMaxShards> ends_{};
  RegisterRun* nextRegisterRun_ = nullptr;
  /// Its upper half counts the batch's accesses, so that one addition does for both.
  std::uint64_t steps_ = 0;
  const channel::Word* end_ = nullptr; ///< Of the words being decoded.
  Stamp now_ = kFirstStamp;
  Stamp batchStart_ = kFirstStamp;
  /// The direct call that the last event ended with. Its callee is instrumented if the next event
  /// is that function's entry.
  const Op* pendingCall_ = nullptr;
  SiteId callSite_ = 0;
  std::unordered_map<std::uint64_t, std::uint64_t> blockSizes_;
  bool sawGarbage_ = false;
  /// What each op that may be repeating itself read last. They share the slots.
  struct LastRead {
    const MemoryOp* op = nullptr;
    std::uint64_t address = 0;
    std::uint64_t context = 0;

    bool operator==(const LastRead&) const = default;
  };
  std::array<LastRead, 1024> lastReads_;
  RecentWrites writes_;
  NestReplay nests_{*this};
};

} // namespace dp
