// Watches the values that flow into and out of loops through named variables. They decide between
// `private`, `firstprivate`, `lastprivate` and no clause at all.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"
#include "parallel-analysis/program.h"

#include <deque>

namespace dp {

class ClauseEvidence {
public:
  /// Past this many invocations, the oldest count as one whose early iterations wrote everything.
  static constexpr std::size_t kRememberedInvocations = 1024;

  /// It sees either the accesses of registers or those of memory.
  ClauseEvidence(Program& program, bool ofRegisters)
      : program_(program), ofRegisters_(ofRegisters) {}

  void beginBatch(const Batch& batch);

  [[gnu::always_inline]] void noteRead(ObjectId object, Stamp write, const Iteration& current) {
    ObjectState& state = objects_[object];
    if (write < state.lastLoopEnd && (write < state.knownFrom || write >= state.knownUntil))
        [[unlikely]]
      noteReadAfterLoops(state, write);
    if (write < current.loopStart &&
        (current.loopStart > state.inputThrough || write < state.inputFloor)) [[unlikely]]
      noteInput(object, write, *current.invocation);
  }

  [[gnu::always_inline]] void notePointerAccess(ObjectId object, const Iteration& current) {
    if (current.loopStart > objects_[object].pointerThrough) [[unlikely]]
      markPointerAccess(object, *current.invocation);
  }

  /// If the loop `overshot`, its final iteration is the one before `last`.
  void noteLoopEnd(const Iteration& last, Stamp end, bool overshot);

private:
  struct Ended {
    Stamp start;
    Stamp finalStart;
    Stamp end;
  };

  /// The ended invocations of a loop that may yet privatise the object, in time order.
  struct History {
    ObjectId object;
    CandidateId candidate;
    std::deque<Ended> invocations;
  };
  using Histories = std::vector<History*>;

  struct ObjectState {
    Stamp lastLoopEnd = 0;
    /// Reading a write from within these times would show nothing new.
    Stamp knownFrom = 0;
    Stamp knownUntil = 0;
    /// The running loops that began after the floor, and up to this, are known to read input.
    Stamp inputThrough = 0;
    Stamp inputFloor = 0;
    Stamp pointerThrough = 0;
    std::uint32_t inputsNoted = 0;
    Histories histories;
  };

  Histories& historiesOf(LoopId loop);
  void dropSettled(Histories& histories) const;
  void noteReadAfterLoops(ObjectState& state, Stamp write);
  void noteInput(ObjectId object, Stamp write, const Invocation& current);
  void markPointerAccess(ObjectId object, const Invocation& current);
  void mark(ObjectId object, const Invocation& invocation, Evidence evidence);

  Program& program_;
  bool ofRegisters_;
  std::uint32_t moduleCount_ = 0;
  std::deque<History> histories_;
  std::vector<std::optional<Histories>> loops_;
  std::vector<ObjectState> objects_;
  RecentKeys marked_;
};

} // namespace dp
