#include "parallel-analysis/clause_evidence.h"

#include <algorithm>

namespace dp {

void ClauseEvidence::mark(ObjectId object, const Iteration& iteration, Evidence evidence) {
  const CandidateId candidate = program_.loops[iteration.loop].candidateFor(object);
  if (candidate != kNone) program_.addEvidence(candidate, evidence);
}

void ClauseEvidence::noteInput(ObjectId object, Stamp write, const Iteration& current) {
  // Only the innermost loops can be in the object's own frame. Beyond them, one run of each loop
  // says all there is to say, however deep the recursion.
  constexpr unsigned kOwnFrameLoops = 32;
  ObjectState& state = objects_[object];
  Stamp floor = write;
  unsigned steps = 0;
  for (const Iteration* around = &current; around->loopStart > write;
       around = &iterations_[++steps < kOwnFrameLoops ? around->parent : around->outerLoop]) {
    if (around->loopStart <= state.inputThrough && write >= state.inputFloor) {
      floor = state.inputFloor;
      break;
    }
    mark(object, *around, kReadsInput);
  }
  state.inputThrough = current.loopStart;
  state.inputFloor = floor;
}

void ClauseEvidence::markPointerAccess(ObjectId object, const Iteration& current) {
  Stamp& through = objects_[object].pointerThrough;
  for (const Iteration* around = &current; around->loopStart > through;
       around = &iterations_[around->parent])
    mark(object, *around, kThroughPointer);
  through = current.loopStart;
}

void ClauseEvidence::noteLoopEnd(const Iteration& last, Stamp finalStart, Stamp end) {
  for (const auto& [object, candidate] : program_.loops[last.loop].candidates) {
    if (program_.isSettled(candidate)) continue;
    ObjectState& state = growTo(objects_, object);
    auto history = std::ranges::find(state.histories, candidate, &History::candidate);
    if (history == state.histories.end()) history = state.histories.insert(history, {candidate, {}});

    std::deque<Invocation>& invocations = history->invocations;
    // Recursive invocations wrote to the variables of frames that are gone.
    while (!invocations.empty() && invocations.back().start >= last.loopStart) invocations.pop_back();
    invocations.push_back({last.loopStart, finalStart, end});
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
  std::erase_if(state.histories,
                [&](const History& history) { return program_.isSettled(history.candidate); });
  if (state.histories.empty()) state.lastLoopEnd = 0;
  state.knownFrom = 0;
  state.knownUntil = ~Stamp{0};
  for (const auto& [candidate, invocations] : state.histories) {
    const auto after = std::ranges::upper_bound(invocations, write, {}, &Invocation::end);
    Stamp from = after == invocations.begin() ? 0 : std::prev(after)->end;
    Stamp until = after == invocations.end() ? ~Stamp{0} : after->start;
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
