// The writing side of a stream. A full ring blocks its thread, which frees a core for analysis.
#include "runtime/runtime.h"

#include <pthread.h>

#include <csignal>
#include <cstdio>

namespace dp::runtime {

using channel::kChunks;
using channel::kChunkWords;
using channel::kMaxEventWords;
using channel::Stream;
using channel::StreamState;
using channel::Word;
using channel::Writer;

/// Returns a writer with room for any event.
Writer* refill() DP_EXPORT("refill");

namespace {

/// Has no room, so the first event of a thread calls `refill`.
Writer gUnopened{};

/// Takes the events that nobody reads. Threads may race on it: each write stays in bounds.
Word gWastebasket[kChunkWords];
Writer gDiscarding{gWastebasket, gWastebasket + kChunkWords - kMaxEventWords};

pthread_key_t gThreadEnd;
std::atomic<bool> gHadStream;
char gAnalyserExecutable[32];

Stream* ownStream() {
  if (tWriter == &gUnopened || tWriter == &gDiscarding) return nullptr;
  static_assert(offsetof(Stream, writer) == 0);
  return reinterpret_cast<Stream*>(tWriter);
}

/// A killed analyser still takes signals until its parent reaps it, and that parent may be waiting
/// for this program's output to end. But it has no executable any more.
bool analyserIsZombie() {
  char target = 0;
  return readlink(gAnalyserExecutable, &target, 1) < 0 && errno == ENOENT &&
         readlink("/proc/self/exe", &target, 1) > 0;
}

bool analyserListens() {
  return !gChannel->closed && (kill(gChannel->analyser, 0) == 0 || errno != ESRCH) &&
         !analyserIsZombie();
}

Stream* claimFreeStream() {
  for (std::uint32_t i = 0; i < channel::kMaxStreams; ++i) {
    Stream& stream = gChannel->streams[i];
    auto expected = StreamState::Free;
    if (!stream.state.compare_exchange_strong(expected, StreamState::Claimed)) continue;
    for (std::uint32_t used = gChannel->streamsUsed; used <= i;)
      gChannel->streamsUsed.compare_exchange_weak(used, i + 1);
    return &stream;
  }
  return nullptr;
}

Stream* openStream() {
  // The analyser frees the streams of ended threads and processes as it catches up.
  constexpr int kAttempts = 500;
  for (int attempt = 0; attempt < kAttempts && !gChannel->lost && analyserListens(); ++attempt) {
    if (Stream* stream = claimFreeStream()) {
      stream->process = getpid();
      stream->state = StreamState::Open;
      if (gHadStream.exchange(true)) gChannel->concurrent = true;
      pthread_setspecific(gThreadEnd, stream);
      return stream;
    }
    std::atomic<std::uint32_t> nobodyWakes{1};
    channel::sleepOn(nobodyWakes);
  }
  gChannel->lost = true;
  return nullptr;
}

void publishChunk(Stream& stream) {
  stream.lengths[stream.published % kChunks] = stream.writer.cursor - stream.chunkStart;
  stream.writer = {};
  ++stream.published;
  channel::wake(gChannel->analyserAsleep);
}

bool beginChunk(Stream& stream) {
  if (gChannel->closed) return false;
  const auto full = [&] { return stream.published - stream.consumed == kChunks; };
  while (full()) {
    stream.writerAsleep = 1;
    if (full()) channel::sleepOn(stream.writerAsleep);
    if (full() && !analyserListens()) return false;
  }
  Word* start = gChannel->rings[&stream - gChannel->streams][stream.published % kChunks];
  stream.chunkStart = start;
  stream.writer = {start, start + kChunkWords - kMaxEventWords};
  return true;
}

} // namespace

__thread Writer* tWriter = &gUnopened;

void startStreams() {
  std::snprintf(gAnalyserExecutable, sizeof gAnalyserExecutable, "/proc/%d/exe",
                gChannel->analyser);
  pthread_key_create(&gThreadEnd, [](void*) { closeStream(); });
  pthread_atfork(nullptr, nullptr, leaveStream);
  leaveStream();
}

void leaveStream() { tWriter = &gUnopened; }

void closeStream() {
  const KeepErrno keep;
  Stream* stream = ownStream();
  if (stream == nullptr) return;
  leaveStream();
  stream->state = StreamState::Closed;
  channel::wake(gChannel->analyserAsleep);
}

Writer* refill() {
  const KeepErrno keep;
  Stream* stream = ownStream();
  if (stream != nullptr)
    publishChunk(*stream);
  else if (gChannel != nullptr && tWriter == &gUnopened)
    stream = openStream();
  if (stream != nullptr && beginChunk(*stream)) return tWriter = &stream->writer;
  gDiscarding.cursor = gWastebasket;
  return tWriter = &gDiscarding;
}

} // namespace dp::runtime
