// The program's events in the form that the decoder executes, made when each first runs.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/program.h"
#include "parallel-analysis/register_ops.h"

#include <functional>
#include <unordered_set>

namespace dp {

/// An access of 1, 2, 4 or 8 bytes at a word of the event plus an offset.
struct alignas(16) MemoryOp {
  // These three lie as in a record, so that one vector addition fills it.
  Stamp delta = 0; ///< Its time within the event, its site and its span.
  std::uint32_t noIteration = 0;
  AccessCode code;

  std::int64_t offset = 0;
  /// An address with any of these bits needs a closer look. All are set while `credit` lasts.
  std::uint64_t suspectBits = ~std::uint64_t{0};
  std::uint32_t slot = 0;

  /// What a read remembers while the decoder checks whether it merely repeats itself.
  std::uint32_t credit = 64; ///< The check stops for good once it has failed too often.
  std::uint64_t lastAddress = 0;
  std::uint64_t lastContext = 0;
  std::uint64_t strayBits = 0; ///< Those that an aligned, valid address lacks.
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
  AccessCode code;
  std::uint64_t symbol = 0; ///< A statement's position; a function's hash; for a nest, the id of
                            ///< its module's first event.
};

/// One Op, and the accesses up to the next. An event is an array of these.
struct Segment {
  Op op; ///< Its kind is Read if there is none.
  const RegisterOp* firstRegisterOp = nullptr;
  std::vector<MemoryOp> accesses;
  std::vector<std::pair<std::uint32_t, std::int32_t>> writes; ///< Their slots and offsets.
  /// These are the whole event's, and are set in its last segment only.
  std::uint32_t steps = 0;
  std::uint32_t accessCount = 0; ///< Of memory, as the program makes them.
  std::uint64_t words = 0;
  Stamp duration = 0;
  std::vector<RegisterOp> registers;
};

class EventTable {
public:
  /// `loadModules` adds to the program any modules that have registered since.
  EventTable(Program& program, std::function<void()> loadModules)
      : program_(program), loadModules_(std::move(loadModules)) {}

  /// The event's first segment, or null if no module has such an event.
  Segment* find(std::uint64_t id) {
    return id < eventCount_ && events_[id] != nullptr ? events_[id] : compile(id);
  }

  [[nodiscard]] bool hasRun(std::uint64_t id) const { return id < ran_.size() && ran_[id]; }

  /// From now on, events have no steps for the region's statements.
  void omit(RegionId region);
  /// Must precede the first event.
  void omitAllRegions() { omitsAll_ = true; }

private:
  Segment* compile(std::uint64_t id);
  Op link(const Step& step, LinkedModule& module);

  Program& program_;
  std::function<void()> loadModules_;
  std::vector<Segment*> events_;
  std::size_t eventCount_ = 0; ///< Its size, one load away.
  std::vector<bool> ran_;
  /// Those that have been replaced stay, since batches may still point into them.
  std::vector<std::vector<Segment>> segments_;
  std::unordered_map<RegionId, std::vector<std::uint64_t>> eventsOfRegion_;
  std::unordered_set<RegionId> omitted_;
  bool omitsAll_ = false;
};

} // namespace dp
