#include "speculation/loop_recorder.h"

#include "model/fingerprint.h"
#include "parallel-analysis/observations.h"

namespace dp {
namespace {

/// Only a register that the loop may carry belongs in its trace.
bool mayCarry(const LinkedLoop& loop, const LinkedModule& module, const Step& step) {
  return loop.candidateFor(module.objects[module.facts.sites[step.subject].object]) != kNone;
}

Linked<SiteFacts> siteIn(const LinkedModule& module, Index site) {
  return {&module, site == kNone ? nullptr : &module.facts.sites[site]};
}

} // namespace

/// The first loop to run that has the name gets the trace, with all of its copies.
bool LoopRecorder::isTraced(const TracedEvent& event, Index loop) {
  std::optional<bool>& traced = growTo(traced_, event.module.firstLoop + loop);
  if (traced) return *traced;
  const LoopFacts& facts = event.module.facts.loops[loop];
  const Location where = event.module.locate(facts.place);
  if (trace.where.line == 0 && place_.names(where)) {
    trace.where = where;
    trace.ordinal = facts.ordinal;
    trace.module = fingerprintOf(event.module.facts);
    trace.loopInModule = loop;
  }
  return *(traced = where == trace.where && facts.ordinal == trace.ordinal);
}

bool LoopRecorder::begins(const TracedEvent& event) {
  std::optional<bool>& begins = growTo(begins_, event.id);
  if (!begins)
    begins = std::ranges::any_of(event.facts.steps, [&](const Step& step) {
      return step.kind == StepKind::Iterate && isTraced(event, step.subject);
    });
  return *begins;
}

LoopRecorder::KnownEvent& LoopRecorder::known(const TracedEvent& event) {
  std::vector<KnownEvent>& all = growTo(events_, event.id);
  const auto found = std::ranges::find_if(
      all, [&](const KnownEvent& known) { return known.call == call_ && known.lender == lender_; });
  if (found != all.end()) return *found;
  return all.emplace_back(call_, lender_,
                          std::vector(event.facts.steps.size() * kAccessesPerStep, kNone));
}

/// Paths that share an instruction have events of their own, but it must keep one row of addresses.
std::uint32_t LoopRecorder::describe(const TracedEvent& event, std::uint32_t index,
                                     std::uint32_t part, bool writes) {
  const Step& step = event.facts.steps[index];
  const bool isCall = step.kind == StepKind::Free || step.kind == StepKind::Reallocate;
  Linked<SiteFacts> site =
      siteIn(event.module, isCall ? event.module.facts.calls[step.subject].site : step.subject);
  const auto twins = std::count_if(
      event.facts.steps.begin(), event.facts.steps.begin() + index,
      [&](const Step& other) { return other.kind == step.kind && other.subject == step.subject; });
  const auto [entry, isNew] = instructions_.try_emplace(
      {call_, reinterpret_cast<std::uintptr_t>(lender_), event.module.firstEvent,
       pairOf(step.subject, static_cast<std::uint32_t>(step.kind)), part,
       static_cast<std::uint64_t>(twins), site.facts == nullptr ? event.id : 0},
      trace.instructions.size());
  if (!isNew) return entry->second;

  if (const Linked<CallFacts> lender = event.thread.frames.back().lender;
      site.facts == nullptr && lender.facts != nullptr)
    site = siteIn(*lender.module, lender->site);
  const Location place = site.facts == nullptr ? Location{} : site.module->locate(site->place);
  trace.instructions.push_back({.node = call_ == kNone ? place : calls_[call_],
                                .place = place,
                                .variable = site.facts == nullptr ? "" : site->variable,
                                .writes = writes,
                                .inRegister = step.slot == kFrameSlot});
  return entry->second;
}

void LoopRecorder::access(const TracedEvent& event, std::uint32_t index, std::uint32_t part,
                          bool writes, std::uint64_t location, std::uint64_t width) {
  std::uint32_t& instruction = known(event).instructions[index * kAccessesPerStep + part];
  if (instruction == kNone) instruction = describe(event, index, part, writes);
  // A call that fails has a null pointer, and a wild one is the program's last act.
  writer_.access(instruction, location, location == 0 || width >= kAddressLimit ? 0 : width);
  accesses_.push_back({instruction, event.facts.steps[index].time - piece_.firstTime});
}

void LoopRecorder::touchMemory(const TracedEvent& event, std::uint32_t index) {
  using enum StepKind;
  const Step& step = event.facts.steps[index];
  if (step.kind <= Write && step.slot == kFrameSlot) {
    if (inOwnFrame() && mayCarry(*loop_, event.module, step))
      access(event, index, 0, step.kind == Write, TraceWriter::locationOfRegister(step.offset),
             step.extent);
    return;
  }
  const std::uint64_t address = event.words[step.slot] + step.offset;
  const auto touch = [&](std::uint32_t part, bool writes, std::uint64_t at, std::uint64_t bytes) {
    access(event, index, part, writes, at < kAddressLimit ? writer_.locationOf(at) : 0, bytes);
  };
  // Freeing a block counts as writing all of it.
  const auto release = [&](std::uint32_t part, std::uint64_t bytes) {
    touch(part, true, address, bytes);
    writer_.endLife(address, bytes);
  };
  if (step.kind <= Write) return touch(0, step.kind == Write, address, step.extent);
  if (step.kind == Free) return release(0, event.thread.sizeOf(address));
  const std::uint64_t bytes = event.words[step.extent];
  if (step.kind <= WriteRange) return touch(0, step.kind == WriteRange, address, bytes);
  if (step.kind == Death) return writer_.endLife(address, bytes);
  if (step.kind != Reallocate) return writer_.beginLife(address, bytes);

  const std::uint64_t to = event.words[step.extent + 1];
  const std::uint64_t old = to == 0 && bytes != 0 ? 0 : event.thread.sizeOf(address);
  touch(0, false, address, std::min(old, bytes));
  release(1, old);
  writer_.beginLife(to, bytes);
  touch(2, true, to, std::min(old, bytes));
}

void LoopRecorder::cutPiece(const TracedEvent& event, std::uint32_t endStep,
                            std::uint32_t endTime) {
  const Piece piece = std::exchange(piece_, {endStep, endTime});
  if (thread_ == nullptr || (endTime == piece.firstTime && accesses_.empty())) return;
  auto& blocks = known(event).blocks;
  auto block = std::ranges::find_if(
      blocks, [&](const auto& seen) { return seen[0] == piece.firstStep && seen[1] == endStep; });
  if (block == blocks.end()) {
    block = blocks.insert(
        block, {piece.firstStep, endStep, static_cast<std::uint32_t>(trace.blocks.size())});
    trace.blocks.push_back({endTime - piece.firstTime, accesses_});
  }
  writer_.block((*block)[2]);
  accesses_.clear();
}

void LoopRecorder::endInvocation() {
  writer_.endIteration(firstIteration_);
  writer_.forgetLives();
  thread_ = nullptr;
}

void LoopRecorder::iterate(const TracedEvent& event, std::uint32_t index) {
  const Step& step = event.facts.steps[index];
  cutPiece(event, index, step.time);
  if (thread_ != nullptr) return writer_.endIteration(std::exchange(firstIteration_, false));
  thread_ = &event.thread;
  loop_ = &event.program.loops[event.module.firstLoop + step.subject];
  frame_ = event.thread.frames.size();
  firstIteration_ = true;
  call_ = kNone;
  lender_ = nullptr;
  depth_ = 0;
  for (Index loop = step.subject; loop != kNone; loop = event.module.facts.loops[loop].parent)
    ++depth_;
}

void LoopRecorder::step(const TracedEvent& event, std::uint32_t index) {
  using enum StepKind;
  const Step& step = event.facts.steps[index];
  if (step.kind == Iterate && (thread_ == nullptr || inOwnFrame()) && isTraced(event, step.subject))
    return iterate(event, index);
  if (thread_ == nullptr) return;
  if (step.kind <= Reallocate) return touchMemory(event, index);

  const bool changesFrame = step.kind == Enter || step.kind == Return || step.kind == Resume;
  const bool ends = thread_->frames.size() < frame_ ||
                    (inOwnFrame() && ((step.kind == Leave && step.subject < depth_) ||
                                      (step.kind == Finish && isTraced(event, step.subject))));
  if (ends || changesFrame) cutPiece(event, index, step.time);
  if (ends) return endInvocation();
  if (!changesFrame) return;
  lender_ = thread_->frames.back().lender.facts;
  if (inOwnFrame()) {
    call_ = kNone;
  } else if (call_ == kNone) {
    const auto [known, isNew] = callIndexes_.try_emplace(nextCall_.facts, calls_.size());
    if (isNew)
      calls_.push_back(nextCall_.facts == nullptr ? Location{}
                                                  : nextCall_.module->locate(*nextCall_.facts));
    call_ = known->second;
  }
}

void LoopRecorder::endEvent(const TracedEvent& event) {
  if (thread_ == nullptr) return;
  cutPiece(event, event.facts.steps.size(), event.facts.instructions);
  trace.rawBytes += event.facts.words * sizeof(channel::Word);
  if (inOwnFrame() && event.facts.call.file != kNone)
    nextCall_ = {&event.module, &event.facts.call};
  if (!writer_.isFull()) return;
  endInvocation();
  trace.truncated = true;
}

void LoopRecorder::endThread(const TracedThread& thread) {
  if (thread_ == &thread) endInvocation();
}

} // namespace dp
