// The program's events in the form that the decoder executes, made when each first runs.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/program.h"

#include <functional>

namespace dp {

/// An access of 1, 2, 4 or 8 bytes at a word of the event plus an offset.
struct MemoryOp {
  Stamp delta = 0; ///< Its time within the event, its site and its span.
  std::int64_t offset = 0;
  std::uint64_t strayBits = 0; ///< Those that an aligned, valid address lacks.
  AccessCode code;
  std::uint32_t slot = 0;
  /// For a read: where it last was, and when and in which stream it made a record of that.
  std::uint64_t lastAddress = 0;
  Stamp lastRecorded = 0;
  std::uint64_t lastStream = 0;
};

/// Any other Step, with its ids linked.
struct Op {
  Stamp delta = 0;
  StepKind kind{};
  std::uint8_t slot = 0;
  std::uint8_t extent = 0;
  std::uint32_t subject = 0; ///< For a call or a free, the obstacle.
  AccessCode code;
  std::uint64_t symbol = 0;
};

/// One Op, and the accesses up to the next.
struct Segment {
  Op op; ///< Its kind is Read if there is none.
  std::vector<MemoryOp> accesses;
  const RegisterOp* firstRegisterOp = nullptr;
  std::vector<RegisterOp> registers;
};

struct Event {
  std::vector<Segment> segments; ///< At least one.
  std::uint32_t steps = 0;
  std::uint32_t words = 0;
  Stamp duration = 0;
};

class EventTable {
public:
  /// `loadModules` adds to the program any modules that have registered since.
  EventTable(Program& program, std::function<void()> loadModules)
      : program_(program), loadModules_(std::move(loadModules)) {}

  /// Null if no module has such an event.
  Event* find(std::uint64_t id) { return hasRun(id) ? events_[id].get() : compile(id); }

  [[nodiscard]] bool hasRun(std::uint64_t id) const {
    return id < events_.size() && events_[id] != nullptr;
  }

private:
  Event* compile(std::uint64_t id);
  Op link(const Step& step, LinkedModule& module);

  Program& program_;
  std::function<void()> loadModules_;
  std::vector<std::unique_ptr<Event>> events_;
};

} // namespace dp
