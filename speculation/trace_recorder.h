// Records the loops that `run --trace` names. It reads the events themselves, since the decoder
// merges and drops accesses that a trace must tell apart.
#pragma once

#include "model/loop_place.h"
#include "parallel-analysis/event_tap.h"
#include "speculation/loop_trace.h"

#include <memory>

namespace dp {

inline constexpr std::uint64_t kDefaultTraceLimit = 2'000'000;

class TraceRecorder final : public EventTap {
public:
  TraceRecorder(const std::vector<LoopPlace>& places, std::uint64_t limit);
  ~TraceRecorder() override;

  void see(Program& program, std::uint32_t stream, std::span<const channel::Word> words) override;
  void endStream(std::uint32_t stream) override;

  /// One for each place, which has no iterations if no loop there ran.
  std::vector<LoopTrace> takeTraces();

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace dp
