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

  /// Whether the matching note below would tell nothing new.
  [[nodiscard, gnu::always_inline]] bool knowsRead(ObjectId object, Stamp write,
                                                   const Iteration& current) const {
    const ObjectState& state = objects_[object];
    return state.knowsOutput(write) && state.knowsInput(write, current);
  }
  [[nodiscard, gnu::always_inline]] bool knowsPointerAccess(ObjectId object, RecordKind kind,
                                                            const Iteration& current) const {
    const ObjectState& state = objects_[object];
    return current.loopStart <
           (kind == RecordKind::Read ? state.pointerReadsUntil : state.pointerWritesUntil);
  }

  [[gnu::always_inline]] void noteRead(ObjectId object, Stamp write, const Iteration& current) {
    ObjectState& state = objects_[object];
    if (!state.knowsOutput(write)) [[unlikely]]
      noteReadAfterLoops(object, write);
    if (!state.knowsInput(write, current)) [[unlikely]]
      noteInput(object, write, *current.invocation);
  }
  [[gnu::always_inline]] void notePointerAccess(ObjectId object, RecordKind kind,
                                                const Iteration& current) {
    if (!knowsPointerAccess(object, kind, current)) [[unlikely]]
      markPointerAccess(object, kind, *current.invocation);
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
    LoopId loop;
    bool mayKeepAddress;
    bool awaitsPointer = false; ///< None has touched the object since the loop last ended.
    std::deque<Ended> invocations;
  };
  using Histories = std::vector<History*>;

  /// At first no loop has the object as a candidate, and so nothing is to be learnt.
  struct alignas(64) ObjectState {
    Stamp lastLoopEnd = 0;
    /// Reading a write from within these times would show nothing new.
    Stamp knownFrom = 0;
    Stamp knownUntil = 0;
    /// The running loops that began after the floor, and up to this, are known to read input.
    Stamp inputThrough = kForever;
    Stamp inputFloor = 0;
    /// In a loop that began before these, an access through a pointer would show nothing new.
    Stamp pointerReadsUntil = kForever;
    Stamp pointerWritesUntil = kForever;

    [[nodiscard, gnu::always_inline]] bool knowsOutput(Stamp write) const {
      return write >= lastLoopEnd || (write >= knownFrom && write < knownUntil);
    }
    [[nodiscard, gnu::always_inline]] bool knowsInput(Stamp write, const Iteration& current) const {
      return (current.loopStart <= inputThrough && write >= inputFloor) ||
             write >= current.loopStart;
    }
  };

  /// An object's candidates in the loops that have run.
  struct Questions {
    std::vector<CandidateId> ofInput;
    std::vector<CandidateId> ofPointers;
    Stamp pointersThrough = 0; ///< The running loops that began by then have their answer.
    std::vector<CandidateId> ofPointerWrites;
    Histories ofOutput;
    std::uint64_t prunedIn = 0; ///< The batch in which those that are settled were last dropped.
  };

  void meetLoop(LoopId loop);
  /// Drops the latest candidates while they have any of the evidence, and tells if none is left.
  bool areAnswered(std::vector<CandidateId>& open, std::uint16_t evidence) const;
  void dropSettled(Histories& histories) const;
  void noteReadAfterLoops(ObjectId object, Stamp write);
  void noteInput(ObjectId object, Stamp write, const Invocation& current);
  void markPointerAccess(ObjectId object, RecordKind kind, const Invocation& current);
  static bool runsAgain(const History& history, const Invocation& current);
  void mark(ObjectId object, const Invocation& invocation, Evidence evidence);

  Program& program_;
  bool ofRegisters_;
  std::uint64_t batches_ = 0;
  std::deque<History> histories_;
  std::vector<std::optional<Histories>> loops_;
  std::vector<ObjectState> objects_;
  std::vector<Questions> questions_; ///< Likewise by object.
  RecentKeys marked_;
};

} // namespace dp
