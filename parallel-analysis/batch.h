// A stretch of one stream, decoded. It passes through the shards one after another, so they share
// it without locks; each shard works on a different batch meanwhile.
#pragma once

#include "parallel-analysis/hit_rows.h"
#include "parallel-analysis/mapping.h"
#include "parallel-analysis/regions.h"
#include "parallel-analysis/watch.h"

#include <span>
#include <vector>

namespace dp {

enum class RecordKind : std::uint8_t {
  Read,
  Write,
  Modify,    ///< A read and then a write, by one site.
  ClearCell, ///< As `Clear`, for 1, 2, 4 or 8 aligned bytes.
  LoopEnd,
  Range, ///< An access to many bytes, or to a strided row of elements.
  Clear,
  Free,
};

/// What is known of an access when compiling: its kind, whether it reads its loop's bound or is
/// part of an update, and the object that it names. For a range, the index of its Range takes the
/// object's place.
class AccessCode {
public:
  static constexpr std::uint32_t kBound = 64;
  static constexpr std::uint32_t kUpdate = 128;

  AccessCode() = default;
  constexpr AccessCode(RecordKind kind, std::uint32_t subject, std::uint32_t traits = 0)
      : bits_(static_cast<std::uint32_t>(kind) << kKindShift | traits | subject << kSubjectShift) {}

  /// They are 0 for a plain read that names nothing. The lowest are free for a page's flags.
  [[nodiscard]] constexpr std::uint32_t bits() const { return bits_; }
  [[nodiscard]] RecordKind kind() const {
    return static_cast<RecordKind>(bits_ % kBound >> kKindShift);
  }
  [[nodiscard]] bool isOfOneCell() const { return kind() < RecordKind::ClearCell; }
  /// For an access of one cell.
  [[nodiscard]] bool readsAndWrites() const {
    return (bits_ & AccessCode(RecordKind::Modify, 0).bits_) != 0;
  }
  /// As `bits`, without its subject.
  [[nodiscard]] constexpr std::uint8_t form() const { return static_cast<std::uint8_t>(bits_); }
  [[nodiscard]] bool readsBound() const { return (bits_ & kBound) != 0; }
  [[nodiscard]] std::uint32_t subject() const { return bits_ >> kSubjectShift; }
  [[nodiscard]] AccessCode as(RecordKind kind) const {
    return {kind, subject(), bits_ & (kBound | kUpdate)};
  }
  /// It must have had none.
  void setSubject(std::uint32_t subject) { bits_ |= subject << kSubjectShift; }

private:
  static constexpr unsigned kKindShift = 3;
  static constexpr unsigned kSubjectShift = 8;

  std::uint32_t bits_ = 0;
};

struct Record {
  std::uint64_t address;
  Stamp stamp;
  std::uint32_t iteration; ///< In bytes from the batch's first.
  AccessCode code;
};
static_assert(sizeof(Record) == 24);

struct Range {
  std::uint64_t address;
  std::uint64_t bytes;
  AccessCode code;          ///< Of the access; for a birth, just its object.
  std::uint32_t stride = 0; ///< From one element to the next; 0 if all its bytes are touched.
  bool quiet = false;       ///< It only leaves its stamp, as a proof has found its dependences.
};

struct RegisterOp;

/// Registers need no addresses, so one record stands for all that an event does with them in one
/// iteration.
struct RegisterRun {
  const RegisterOp* ops; ///< Null for the end of a loop.
  Stamp start;
  std::uint32_t iteration;
  std::uint32_t firstRegister; ///< For the end of a loop, whether it overshot.
};

/// Another core has last touched what a stage is about to read or to overwrite, and that core may
/// be as far away as memory is.
inline constexpr std::size_t kAheadBytes = 1024;
[[gnu::always_inline]] inline void fetchAhead(const void* next) {
  __builtin_prefetch(static_cast<const char*>(next) + kAheadBytes);
}
[[gnu::always_inline]] inline void claimAhead(const void* next) {
  __builtin_prefetch(static_cast<const char*>(next) + kAheadBytes, 1);
}

struct Batch {
  /// A batch is cut at the first event that brings it to this many steps, which bounds its memory.
  /// The start of an iteration counts for several.
  static constexpr std::size_t kSteps = 131'072;
  static constexpr std::size_t kStepsPerIteration = 12;
  static constexpr std::size_t kIterations = kSteps / kStepsPerIteration;
  static constexpr unsigned kMaxShards = 64;
  /// What one more event may add, and what a shard may look ahead.
  static constexpr std::size_t kSlack = 2048;
  static constexpr std::size_t kRoom = kSteps + kSlack;

  explicit Batch(unsigned shards)
      : ends(shards), waits(shards), memory_((shards * (sizeof(Record) + sizeof(Stamp)) +
                                              sizeof(RegisterRun) + sizeof(std::uint64_t)) *
                                                 kRoom,
                                             shards <= 4 ? 0 : SIZE_MAX) {
    registerRuns = static_cast<RegisterRun*>(memory_.data());
    void* next = registerRuns + kRoom;
    for (unsigned shard = 0; shard < shards; ++shard) {
      next = records.emplace_back(static_cast<Record*>(next)) + kRoom;
      next = lastWrites.emplace_back(static_cast<Stamp*>(next)) + kRoom;
    }
    writtenPages = {static_cast<std::uint64_t*>(next), 0};
  }

  [[nodiscard]] static const Iteration& iterationAt(const Iteration* first, std::uint32_t bytes) {
    return *reinterpret_cast<const Iteration*>(reinterpret_cast<const char*>(first) + bytes);
  }

  std::vector<Record*> records; ///< For each shard, in time order.
  std::vector<Record*> ends;
  /// For each record, the write that it met in its cell; kForever if the shard has dealt with that.
  std::vector<Stamp*> lastWrites;
  /// What each shard's FlowFinder learnt of statements when the batch was last used.
  std::vector<std::vector<StatementLink>> waits;
  std::vector<Range> ranges;
  RegisterRun* registerRuns = nullptr;
  RegisterRun* registerRunsEnd = nullptr;
  /// An address in each page that the batch writes; for ranges, their indexes.
  std::span<std::uint64_t> writtenPages;
  std::vector<std::uint32_t> writtenRanges;

  /// Those that were running when the batch began come first, each at its depth.
  std::vector<Invocation> invocations;
  std::vector<Iteration> iterations;
  std::vector<std::uint32_t> iterationsOfLoop; ///< By Invocation::tally.
  /// The iterations that stand for others just like them, and for how many others.
  std::vector<std::pair<const Iteration*, std::uint64_t>> standIns;
  std::uint32_t registerCount = 0;
  std::uint32_t inherited = 0;
  std::vector<const Iteration*> stillRunning; ///< The iterations at the batch's end, by depth.
  /// The invocations whose reads a write in a later batch may need to tell apart, in time order.
  std::vector<const Invocation*> lasting;

  std::uint32_t objectCount = 0; ///< That of the program, at the batch's end.

  HitRows hits;
  Watch watch;

private:
  Mapping memory_;
};

} // namespace dp
