// The analyser's side of the channel.
#pragma once

#include "model/channel.h"
#include "parallel-analysis/program.h"

#include <optional>

namespace dp {

class ChannelReader {
public:
  struct Process {
    std::uint32_t space = 0;
    bool threaded = false; ///< It has started a second thread by now.
  };

  /// Makes the channel, where this process's descendants will find it. It is anonymous memory, so
  /// nothing is left behind however the processes end.
  ChannelReader();
  ChannelReader(const ChannelReader&) = delete;
  ChannelReader& operator=(const ChannelReader&) = delete;
  ~ChannelReader();

  /// A stream with something to read or that has ended; nothing once all have ended for good.
  std::optional<std::uint32_t> waitForStream();
  /// Where the stream's next events come from. That holds for all that it gives until the next
  /// call.
  Process beginBatch(std::uint32_t stream);
  /// The next unread events. They are none only if the stream has ended or another needs reading,
  /// so a program with one stream is always cut into the same batches.
  std::span<const channel::Word> waitForEvents(std::uint32_t stream);
  void advance(std::uint32_t stream, std::size_t words);
  /// If the stream has ended and is read, frees it for another thread and returns true.
  bool releaseIfDrained(std::uint32_t stream);

  /// Turns the proofs off. Must precede the program's start.
  void askForEveryIteration() { channel_->everyIteration = true; }

  void loadModules(Program& program);

  /// The program has ended, or the analysis has. Any thread may call it.
  void close();

  [[nodiscard]] bool lostEvents() const { return channel_->lost || outlived_; }
  [[nodiscard]] bool concurrent() const { return channel_->concurrent; }

private:
  struct Position {
    std::size_t word = 0;
    bool ended = false; ///< Its writer is gone, and its last, unfinished chunk is published.
    bool threaded = false;
  };

  std::span<const channel::Word> peek(std::uint32_t stream);
  bool isReady(std::uint32_t stream, bool checkProcess);
  /// No other thread of its process has a chunk of an earlier epoch waiting.
  [[nodiscard]] bool isInTurn(std::uint32_t stream) const;
  [[nodiscard]] bool gainsThreads(std::uint32_t stream) const;

  channel::Channel* channel_;
  std::vector<Position> positions_{channel::kMaxStreams};
  std::vector<bool> loaded_;
  std::uint32_t lastStream_ = 0;
  bool outlived_ = false;
};

} // namespace dp
