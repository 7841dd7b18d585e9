// The program's events in the form that the decoder executes, made when each first runs.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/program.h"

#include <functional>

namespace dp {

/// A Step with its ids linked.
struct Op {
  Stamp delta = 0; ///< Its time within the event, its site and its span.
  std::int32_t offset = 0;
  /// For an access, the record's code. For a call or a free, the obstacle. Else the step's subject.
  std::uint32_t subject = 0;
  StepKind kind{};
  std::uint8_t slot = 0;
  std::uint8_t extent = 0;
  std::uint64_t symbol = 0;
};

struct Event {
  const Op* ops = nullptr; ///< Null until it has run.
  std::uint32_t opCount = 0;
  std::uint32_t words = 0;
  Stamp duration = 0;
};

class EventTable {
public:
  /// `loadModules` adds to the program any modules that have registered since.
  EventTable(Program& program, std::function<void()> loadModules)
      : program_(program), loadModules_(std::move(loadModules)) {}

  /// Null if no module has such an event. The result is good until the next call.
  const Event* find(std::uint64_t id) {
    if (id < events_.size() && events_[id].ops != nullptr) [[likely]]
      return &events_[id];
    return compile(id);
  }

  [[nodiscard]] bool hasRun(std::uint64_t id) const {
    return id < events_.size() && events_[id].ops != nullptr;
  }

private:
  const Event* compile(std::uint64_t id);
  Op link(const Step& step, LinkedModule& module);

  Program& program_;
  std::function<void()> loadModules_;
  std::vector<Event> events_;
  std::vector<std::unique_ptr<Op[]>> ops_;
};

} // namespace dp
