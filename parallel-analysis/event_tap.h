#pragma once

#include "model/channel.h"

#include <span>

namespace dp {

class Program;

/// Sees every event just after the decoder has, in the decoding stage.
class EventTap {
public:
  virtual ~EventTap() = default;
  /// `words` are whole events of one stream.
  virtual void see(Program& program, std::uint32_t stream,
                   std::span<const channel::Word> words) = 0;
  /// Another thread may get the stream's number next.
  virtual void endStream(std::uint32_t stream) = 0;
};

} // namespace dp
