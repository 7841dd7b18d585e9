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

  explicit ClauseEvidence(Program& program) : program_(program) {}

  void beginBatch(const Batch& batch) { iterations_ = batch.iterations.data(); }

  void noteRead(ObjectId object, Stamp write, const Iteration& current) {
    ObjectState& state = growTo(objects_, object);
    if (write < state.lastLoopEnd && (write < state.knownFrom || write >= state.knownUntil))
      noteReadAfterLoops(state, write);
    if (write < current.loopStart &&
        (current.loopStart > state.inputThrough || write < state.inputFloor))
      noteInput(object, write, current);
  }

  void notePointerAccess(ObjectId object, const Iteration& current) {
    if (current.loopStart > growTo(objects_, object).pointerThrough) markPointerAccess(object, current);
  }

  void noteLoopEnd(const Iteration& last, Stamp finalStart, Stamp end);

private:
  struct Invocation {
    Stamp start;
    Stamp finalStart;
    Stamp end;
  };

  /// The ended invocations of a loop that may yet privatise the object, in time order.
  struct History {
    CandidateId candidate;
    std::deque<Invocation> invocations;
  };

  struct ObjectState {
    Stamp lastLoopEnd = 0;
    /// Reading a write from within these times would show nothing new.
    Stamp knownFrom = 0;
    Stamp knownUntil = 0;
    /// The running loops that began after the floor, and up to this, are known to read input.
    Stamp inputThrough = 0;
    Stamp inputFloor = 0;
    Stamp pointerThrough = 0;
    std::vector<History> histories;
  };

  void noteReadAfterLoops(ObjectState& state, Stamp write);
  void noteInput(ObjectId object, Stamp write, const Iteration& current);
  void markPointerAccess(ObjectId object, const Iteration& current);
  void mark(ObjectId object, const Iteration& iteration, Evidence evidence);

  Program& program_;
  const Iteration* iterations_ = nullptr;
  std::vector<ObjectState> objects_;
};

} // namespace dp
