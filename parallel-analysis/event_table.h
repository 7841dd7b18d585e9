// The program's events in the form that the decoder executes, made when each first runs.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/program.h"
#include "parallel-analysis/register_ops.h"

#include <functional>
#include <memory_resource>
#include <unordered_set>

namespace dp {

/// An access of 1, 2, 4 or 8 bytes at a word of the event plus an offset.
struct alignas(32) MemoryOp {
  // These three lie as in a record, so that one vector addition fills it.
  Stamp delta = 0; ///< Its time within the event, its site and its span.
  std::uint32_t noIteration = 0;
  AccessCode code;

  /// An address with any of these bits needs a closer look. All are set while `credit` lasts.
  std::uint64_t suspectBits = ~std::uint64_t{0};
  std::int32_t offset = 0;
  std::uint8_t slot = 0;
  /// So that a read in the middle of a segment takes one test to pass.
  enum Sequel : std::uint8_t { kNothing = 0, kNoteWrite = 1, kEndSegment = 2 };
  std::uint8_t sequel = kNothing;
  /// The check whether a read merely repeats itself stops for good once it has failed too often.
  std::uint16_t credit = 64;

  /// Those that an aligned, valid address lacks.
  [[nodiscard]] std::uint64_t strayBits() const { return (spanOf(delta) - 1) | -kAddressLimit; }
};

/// The read of an update that writes nothing, as a maximum's may, must still meet the other reads
/// of its bytes. Shards keep those only on pages that count as written.
inline bool countsAsWrite(AccessCode code, Stamp stamp) {
  return code.kind() != RecordKind::Read || (stamp & kUpdateBit) != 0;
}

/// Any other Step, with its ids linked.
struct Op {
  Stamp delta = 0;
  StepKind kind{};
  std::uint8_t slot = 0;
  std::uint8_t extent = 0;
  std::uint32_t subject = 0; ///< For a call or a free, the obstacle.
  /// A statement's position; a function's hash; a range's AccessCode; for a nest, the id of its
  /// module's first event.
  std::uint64_t symbol = 0;

  [[nodiscard]] AccessCode code() const { return std::bit_cast<AccessCode>(lowOf(symbol)); }
};

/// One Op, and the accesses up to the next. An event is an array of these, a cache line each.
struct alignas(64) Segment {
  Op op; ///< Its kind is Read if there is none.
  const RegisterOp* firstRegisterOp = nullptr;
  MemoryOp* firstAccess = nullptr;
  std::uint16_t accessOps = 0;
  std::uint16_t registerOps = 0;
  /// These are the whole event's, and are set in its last segment only.
  bool isLast = false;
  std::uint32_t steps = 0;
  std::uint32_t accessCount = 0; ///< Of memory, as the program makes them.
  Stamp duration = 0;

  [[nodiscard]] std::span<const RegisterOp> registers() const {
    return {firstRegisterOp, registerOps};
  }
  [[nodiscard]] std::span<MemoryOp> accesses() const { return {firstAccess, accessOps}; }
};
static_assert(sizeof(Segment) == 64);

class EventTable {
public:
  /// `loadModules` adds to the program any modules that have registered since.
  EventTable(Program& program, std::function<void()> loadModules)
      : program_(program), loadModules_(std::move(loadModules)) {}

  /// An event's first segment and its length, so that the next event's place is one load away.
  class Entry {
  public:
    Entry() = default;
    Entry(Segment* first, std::uint8_t words)
        : bits_(std::bit_cast<std::uintptr_t>(first) << 8U | words) {}

    [[nodiscard]] bool isReady() const { return bits_ != 0; }
    [[nodiscard]] Segment* firstSegment() const { return std::bit_cast<Segment*>(bits_ >> 8U); }
    [[nodiscard]] std::uint8_t words() const { return static_cast<std::uint8_t>(bits_); }

  private:
    std::uintptr_t bits_ = 0;
  };

  /// It is ready once the event has been found.
  [[nodiscard]] Entry entryOf(std::uint64_t id) const {
    return id < entryCount_ ? entries_[id] : Entry();
  }
  /// The event's first segment, or null if no module has such an event.
  Segment* find(std::uint64_t id) {
    const Entry known = entryOf(id);
    return known.isReady() ? known.firstSegment() : compile(id);
  }
  [[nodiscard]] bool hasRun(std::uint64_t id) const { return id < hasRun_.size() && hasRun_[id]; }

  /// From now on, events have no steps for the region's statements.
  void omit(RegionId region);
  /// Must precede the first event.
  void omitAllRegions() { omitsAll_ = true; }

private:
  struct Draft {
    Op op;
    std::vector<MemoryOp> accesses;
    std::vector<RegisterOp> registers;
  };

  Segment* compile(std::uint64_t id);
  std::span<Segment> finish(std::vector<Draft> drafts);
  Op link(const Step& step, LinkedModule& module);

  Program& program_;
  std::function<void()> loadModules_;
  std::vector<Entry> entries_;
  std::size_t entryCount_ = 0; ///< Its size, one load away.
  std::vector<bool> hasRun_;
  /// Keeps an event's parts together. Those that have been replaced stay, since batches may still
  /// point into them.
  std::pmr::monotonic_buffer_resource memory_;
  std::deque<std::vector<RegisterOp>> registerOps_;
  std::unordered_map<RegionId, std::vector<std::uint64_t>> eventsOfRegion_;
  std::unordered_set<RegionId> omitted_;
  bool omitsAll_ = false;
};

} // namespace dp
