#include "parallel-analysis/clause_evidence.h"

#include <algorithm>

namespace dp {

void ClauseEvidence::beginBatch(const Batch& batch) {
  if (std::exchange(moduleCount_, batch.moduleCount) == batch.moduleCount) return;
  objects_.resize(batch.objectCount);
  // The new module's loops may name objects that nobody was watching any more.
  for (ObjectState& state : objects_) state.inputThrough = 0;
}

void ClauseEvidence::mark(ObjectId object, const Invocation& invocation, Evidence evidence) {
  if (invocation.isStatement() || !marked_.add(pairOf(invocation.loop, object), evidence)) return;
  const CandidateId candidate = program_.loops[invocation.loop].candidateFor(object);
  if (candidate != kNone) program_.addEvidence(candidate, evidence);
}

void ClauseEvidence::noteInput(ObjectId object, Stamp write, const Invocation& current) {
  // Only the innermost loops can be in the object's own frame. Beyond them, one run of each loop
  // says all there is to say, however deep the recursion.
  constexpr unsigned kOwnFrameLoops = 96;
  constexpr unsigned kInputsPerCheck = 256; // Asking the program takes a lock.
  ObjectState& state = objects_[object];
  if (++state.inputsNoted % kInputsPerCheck == 0 && !program_.hasOpenCandidate(object)) {
    state.inputThrough = kForever;
    state.inputFloor = 0;
    return;
  }
  Stamp floor = write;
  unsigned steps = 0;
  for (const Invocation* around = &current; around->start > write;
       around = ++steps < kOwnFrameLoops ? around->parent : around->outerLoop) {
    if (around->start <= state.inputThrough && write >= state.inputFloor) {
      floor = state.inputFloor;
      break;
    }
    mark(object, *around, kReadsInput);
  }
  state.inputThrough = current.start;
  state.inputFloor = floor;
}

void ClauseEvidence::markPointerAccess(ObjectId object, const Invocation& current) {
  Stamp& through = objects_[object].pointerThrough;
  for (const Invocation* around = &current; around->start > through; around = around->parent)
    mark(object, *around, kThroughPointer);
  through = current.start;
}

void ClauseEvidence::dropSettled(Histories& histories) const {
  std::erase_if(histories,
                [&](const History* history) { return program_.isSettled(history->candidate); });
}

ClauseEvidence::Histories& ClauseEvidence::historiesOf(LoopId loop) {
  std::optional<Histories>& histories = growTo(loops_, loop);
  if (histories) return *histories;
  histories.emplace();
  const LinkedLoop& linked = program_.loops[loop];
  for (const auto& [object, candidate] : linked.candidates) {
    if (linked.isInRegister(candidate) != ofRegisters_ || program_.isSettled(candidate)) continue;
    histories->push_back(&histories_.emplace_back(object, candidate));
    objects_[object].histories.push_back(histories->back());
  }
  return *histories;
}

void ClauseEvidence::noteLoopEnd(const Iteration& last, Stamp end, bool overshot) {
  const Stamp finalStart = overshot ? last.previousStart : last.start;
  Histories& histories = historiesOf(last.invocation->loop);
  dropSettled(histories);
  for (History* history : histories) {
    ObjectState& state = objects_[history->object];
    std::deque<Ended>& invocations = history->invocations;
    // Recursive invocations wrote to the variables of frames that are gone.
    while (!invocations.empty() && invocations.back().start >= last.loopStart)
      invocations.pop_back();
    invocations.emplace_back(last.loopStart, finalStart, end);
    if (invocations.size() > kRememberedInvocations) {
      invocations[1].start = invocations[0].start;
      invocations.pop_front();
      state.knownFrom = std::max(state.knownFrom, invocations.front().end);
    }
    state.lastLoopEnd = end;
    state.knownUntil = std::min(state.knownUntil, last.loopStart);
  }
}

void ClauseEvidence::noteReadAfterLoops(ObjectState& state, Stamp write) {
  dropSettled(state.histories);
  if (state.histories.empty()) state.lastLoopEnd = 0;
  state.knownFrom = 0;
  state.knownUntil = kForever;
  for (const History* history : state.histories) {
    const auto& [object, candidate, invocations] = *history;
    // Most reads are of recent writes, and a search of the whole would miss the cache.
    auto after = invocations.end();
    for (int step = 0; step < 2 && after != invocations.begin() && write < after[-1].end; ++step)
      --after;
    if (after != invocations.begin() && write < after[-1].end)
      after = std::ranges::upper_bound(invocations.begin(), after, write, {}, &Ended::end);
    Stamp from = after == invocations.begin() ? 0 : std::prev(after)->end;
    Stamp until = after == invocations.end() ? kForever : after->start;
    if (write >= until) {
      program_.addEvidence(candidate,
                           write >= after->finalStart ? kFinalValueRead : kEarlierValueRead);
      from = std::min(write, after->finalStart);
      until = after->end;
    }
    state.knownFrom = std::max(state.knownFrom, from);
    state.knownUntil = std::min(state.knownUntil, until);
  }
}

} // namespace dp
