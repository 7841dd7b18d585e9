// Follows one thread at a time through one loop, and hands what it does to a TraceWriter.
#pragma once

#include "model/channel.h"
#include "model/loop_place.h"
#include "parallel-analysis/program.h"
#include "speculation/trace_writer.h"

namespace dp {

/// What is kept of each thread, inside the loop or not.
struct TracedThread {
  struct Frame {
    const FunctionFacts* function = nullptr;
    std::uint64_t token = 0;
    Linked<CallFacts> lender; ///< In library code, the user's call that led to it.
  };

  std::vector<Frame> frames{1};
  Linked<CallFacts> latestCall;
  std::unordered_map<std::uint64_t, std::uint64_t> blockSizes;

  [[nodiscard]] std::uint64_t sizeOf(std::uint64_t block) const {
    const auto found = blockSizes.find(block);
    return found == blockSizes.end() ? 0 : found->second;
  }
};

struct TracedEvent {
  const Program& program;
  const LinkedModule& module;
  const EventFacts& facts;
  std::uint64_t id;
  const channel::Word* words;
  const TracedThread& thread;
};

class LoopRecorder {
public:
  LoopRecorder(LoopPlace place, std::uint64_t limit)
      : place_(std::move(place)), writer_(trace, limit) {}

  /// Whether any of the event's steps could matter.
  bool wants(const TracedEvent& event) {
    return !trace.truncated && (thread_ == &event.thread || (thread_ == nullptr && begins(event)));
  }
  void beginEvent() { piece_ = {}; }
  /// The thread's frames already show what the step does, and its blocks do not yet.
  void step(const TracedEvent& event, std::uint32_t index);
  void endEvent(const TracedEvent& event);
  void endThread(const TracedThread& thread);

  LoopTrace trace;

private:
  /// A stretch of an event that lies in one iteration and one frame.
  struct Piece {
    std::uint32_t firstStep = 0;
    std::uint32_t firstTime = 0;
  };

  /// What an event has been found to hold, under one call in the loop and one lender.
  struct KnownEvent {
    std::uint32_t call = kNone;
    const CallFacts* lender = nullptr;
    std::vector<std::uint32_t> instructions;          ///< kAccessesPerStep for each step.
    std::vector<std::array<std::uint32_t, 3>> blocks; ///< First step, end step and block.
  };

  static constexpr std::uint32_t kAccessesPerStep = 3;

  bool begins(const TracedEvent& event);
  bool isTraced(const TracedEvent& event, Index loop);
  [[nodiscard]] bool inOwnFrame() const { return thread_->frames.size() == frame_; }
  void iterate(const TracedEvent& event, std::uint32_t index);
  void endInvocation();
  void cutPiece(const TracedEvent& event, std::uint32_t endStep, std::uint32_t endTime);
  void touchMemory(const TracedEvent& event, std::uint32_t index);
  void access(const TracedEvent& event, std::uint32_t index, std::uint32_t part, bool writes,
              std::uint64_t location, std::uint64_t width);
  std::uint32_t describe(const TracedEvent& event, std::uint32_t index, std::uint32_t part,
                         bool writes);
  KnownEvent& known(const TracedEvent& event);

  LoopPlace place_;
  TraceWriter writer_;
  std::vector<std::optional<bool>> traced_; ///< By LoopId.
  std::vector<std::optional<bool>> begins_; ///< By event.

  const TracedThread* thread_ = nullptr; ///< Null outside the loop.
  const LinkedLoop* loop_ = nullptr;
  std::size_t frame_ = 0;
  std::uint32_t depth_ = 0; ///< Of the loop, in its function.
  bool firstIteration_ = false;
  Linked<Place> nextCall_;     ///< What the latest event in the loop's frame ended with.
  std::uint32_t call_ = kNone; ///< The one that is running, as an index of `calls_`.
  const CallFacts* lender_ = nullptr;
  std::vector<Location> calls_;
  std::unordered_map<const Place*, std::uint32_t> callIndexes_;

  Piece piece_;
  std::vector<TracedBlock::Access> accesses_;
  std::vector<std::vector<KnownEvent>> events_;
  std::map<std::array<std::uint64_t, 7>, std::uint32_t> instructions_;
};

} // namespace dp
