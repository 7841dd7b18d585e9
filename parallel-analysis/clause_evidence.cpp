#include "parallel-analysis/clause_evidence.h"

#include <algorithm>

namespace dp {

void ClauseEvidence::beginBatch(const Batch& batch) {
  ++batches_;
  objects_.resize(batch.objectCount);
  questions_.resize(batch.objectCount);
  for (const Watch::Loop& loop : batch.watch.loops) {
    if (!growTo(loops_, loop.id)) meetLoop(loop.id);
    dropSettled(*loops_[loop.id]);
  }
}

void ClauseEvidence::meetLoop(LoopId loop) {
  Histories& histories = loops_[loop].emplace();
  const LinkedLoop& linked = program_.loops[loop];
  for (const auto& [object, candidate] : linked.candidates) {
    if (linked.isInRegister(candidate) != ofRegisters_) continue;
    Questions& questions = questions_[object];
    questions.ofInput.push_back(candidate);
    questions.ofPointers.push_back(candidate);
    questions.pointersThrough = 0;
    const CandidateFacts& facts = linked->candidates[candidate - linked.firstCandidate];
    if (facts.lentToWriters) questions.ofPointerWrites.push_back(candidate);
    const bool kept = program_.mayLeavePointer(loop, facts);
    questions.ofOutput.push_back(
        histories.emplace_back(&histories_.emplace_back(object, candidate, loop, kept)));
    ObjectState& state = objects_[object];
    state.inputThrough = state.pointerReadsUntil = state.pointerWritesUntil = 0;
  }
}

bool ClauseEvidence::areAnswered(std::vector<CandidateId>& open, std::uint16_t evidence) const {
  while (!open.empty() && program_.hasAnyEvidence(open.back(), evidence)) open.pop_back();
  return open.empty();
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
  ObjectState& state = objects_[object];
  if (areAnswered(questions_[object].ofInput, kReadsInput | Program::kSettling)) {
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

void ClauseEvidence::markPointerAccess(ObjectId object, RecordKind kind,
                                       const Invocation& current) {
  Questions& questions = questions_[object];
  if (kind != RecordKind::Read)
    for (const CandidateId counter : std::exchange(questions.ofPointerWrites, {}))
      program_.addEvidence(counter, kOutOfReach);
  for (History* history : questions.ofOutput)
    if (std::exchange(history->awaitsPointer, false) && !runsAgain(*history, current))
      program_.addEvidence(history->candidate, kPointerAfterLoop);

  const bool answered = areAnswered(questions.ofPointers, kThroughPointer);
  if (!answered) {
    for (const Invocation* around = &current; around->start > questions.pointersThrough;
         around = around->parent)
      mark(object, *around, kThroughPointer);
    questions.pointersThrough = current.start;
  }
  ObjectState& state = objects_[object];
  state.pointerReadsUntil = answered ? kForever : current.start + 1;
  if (questions.ofPointerWrites.empty()) state.pointerWritesUntil = state.pointerReadsUntil;
}

bool ClauseEvidence::runsAgain(const History& history, const Invocation& current) {
  for (const Invocation* around = &current; around->start >= history.invocations.back().end;
       around = around->parent)
    if (around->loop == history.loop) return true;
  return false;
}

void ClauseEvidence::dropSettled(Histories& histories) const {
  std::erase_if(histories,
                [&](const History* history) { return program_.isSettled(history->candidate); });
}

void ClauseEvidence::noteLoopEnd(const Iteration& last, Stamp end, bool overshot) {
  const Stamp finalStart = overshot ? last.previousStart : last.start;
  Histories& histories = *loops_[last.invocation->loop];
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
      __builtin_prefetch(&invocations[2], 1);
      state.knownFrom = std::max(state.knownFrom, invocations.front().end);
    }
    state.lastLoopEnd = end;
    if (history->mayKeepAddress) {
      history->awaitsPointer = true;
      state.pointerReadsUntil = state.pointerWritesUntil = 0;
    }
    state.knownUntil = std::min(state.knownUntil, last.loopStart);
  }
}

void ClauseEvidence::noteReadAfterLoops(ObjectId object, Stamp write) {
  ObjectState& state = objects_[object];
  Histories& histories = questions_[object].ofOutput;
  if (std::exchange(questions_[object].prunedIn, batches_) != batches_) dropSettled(histories);
  if (histories.empty()) state.lastLoopEnd = 0;
  state.knownFrom = 0;
  state.knownUntil = kForever;
  for (const History* history : histories) {
    const std::deque<Ended>& invocations = history->invocations;
    // Most reads are of recent writes, and a search of the whole would miss the cache.
    auto after = invocations.end();
    for (int step = 0; step < 2 && after != invocations.begin() && write < after[-1].end; ++step)
      --after;
    if (after != invocations.begin() && write < after[-1].end)
      after = std::ranges::upper_bound(invocations.begin(), after, write, {}, &Ended::end);
    Stamp from = after == invocations.begin() ? 0 : std::prev(after)->end;
    Stamp until = after == invocations.end() ? kForever : after->start;
    if (write >= until) {
      program_.addEvidence(history->candidate,
                           write >= after->finalStart ? kFinalValueRead : kEarlierValueRead);
      from = std::min(write, after->finalStart);
      until = after->end;
    }
    state.knownFrom = std::max(state.knownFrom, from);
    state.knownUntil = std::min(state.knownUntil, until);
  }
}

} // namespace dp
