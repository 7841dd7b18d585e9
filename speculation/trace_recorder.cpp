#include "speculation/trace_recorder.h"

#include "model/fingerprint.h"
#include "parallel-analysis/observations.h"
#include "speculation/loop_recorder.h"

namespace dp {

using channel::Word;

namespace {

void followFrames(const TracedEvent& event, const Step& step, TracedThread& thread) {
  using enum StepKind;
  std::vector<TracedThread::Frame>& frames = thread.frames;
  const ModuleFacts& facts = event.module.facts;
  if (step.kind == Call || step.kind == IndirectCall) {
    thread.latestCall = {&event.module, &facts.calls[step.subject]};
  } else if (step.kind == Enter) {
    const FunctionFacts& function = facts.functions[step.subject];
    const Linked<CallFacts> lender =
        frames.back().lender.facts != nullptr ? frames.back().lender : thread.latestCall;
    frames.push_back(
        {&function, event.words[step.slot], function.library ? lender : Linked<CallFacts>{}});
  } else if (step.kind == Return) {
    if (frames.size() > 1) frames.pop_back();
  } else if (step.kind == Resume) {
    while (frames.size() > 1 && (frames.back().function != &facts.functions[step.subject] ||
                                 frames.back().token != event.words[step.slot]))
      frames.pop_back();
  }
}

void followHeap(const Step& step, const Word* words, TracedThread& thread) {
  using enum StepKind;
  if (step.kind < Allocate || step.kind > Reallocate) return;
  const Word bytes = words[step.extent];
  const Word to = step.kind == Reallocate ? words[step.extent + 1] : words[step.slot];
  if (step.kind == Reallocate && to == 0 && bytes != 0) return;
  thread.blockSizes.erase(words[step.slot]);
  if (step.kind != Free && to != 0) thread.blockSizes[to] = bytes;
}

} // namespace

struct TraceRecorder::State {
  void play(const TracedEvent& event, TracedThread& thread) {
    active.clear();
    for (LoopRecorder& loop : loops)
      if (loop.wants(event)) active.push_back(&loop);
    for (LoopRecorder* loop : active) loop->beginEvent();
    for (std::uint32_t index = 0; index < event.facts.steps.size(); ++index) {
      const Step& step = event.facts.steps[index];
      followFrames(event, step, thread);
      for (LoopRecorder* loop : active) loop->step(event, index);
      followHeap(step, event.words, thread);
    }
    for (LoopRecorder* loop : active) loop->endEvent(event);
  }

  std::deque<LoopRecorder> loops;
  std::vector<LoopRecorder*> active;
  std::map<std::uint32_t, TracedThread> threads;
  std::vector<const LinkedModule*> moduleOfEvent;
  std::vector<std::uint64_t> fingerprints;
};

TraceRecorder::TraceRecorder(const std::vector<LoopPlace>& places, std::uint64_t limit)
    : state_(std::make_unique<State>()) {
  for (const LoopPlace& place : places) state_->loops.emplace_back(place, limit);
}

TraceRecorder::~TraceRecorder() = default;

void TraceRecorder::see(Program& program, std::uint32_t stream, std::span<const Word> words) {
  State& state = *state_;
  while (state.fingerprints.size() < program.modules.size())
    state.fingerprints.push_back(fingerprintOf(program.modules[state.fingerprints.size()].facts));
  TracedThread& thread = state.threads[stream];
  while (!words.empty()) {
    const Word id = words.front();
    const LinkedModule* module =
        id < state.moduleOfEvent.size() ? state.moduleOfEvent[id] : nullptr;
    if (module == nullptr && (module = program.moduleOfEvent(id)) == nullptr) return;
    growTo(state.moduleOfEvent, id) = module;
    const EventFacts& facts = module->facts.events[id - module->firstEvent];
    if (facts.words > words.size()) return;
    state.play({program, *module, facts, id, words.data(), thread}, thread);
    words = words.subspan(facts.words);
  }
}

void TraceRecorder::endStream(std::uint32_t stream) {
  for (LoopRecorder& loop : state_->loops) loop.endThread(state_->threads[stream]);
  state_->threads.erase(stream);
}

std::vector<LoopTrace> TraceRecorder::takeTraces() {
  std::vector<LoopTrace> traces;
  for (LoopRecorder& loop : state_->loops) {
    loop.trace.modules = state_->fingerprints;
    traces.push_back(std::move(loop.trace));
  }
  return traces;
}

} // namespace dp
