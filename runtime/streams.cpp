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

/// Gives the thread a writer with room for `kMaxEventWords`.
void refill() DP_EXPORT("refill");
/// Precedes a call that may let another thread go on.
void handOver(bool startsThread) DP_EXPORT("hand_over");
/// Precedes a `setjmp`, each of whose returns hands the result to `leaveHandlers`.
unsigned runningHandlers() DP_EXPORT("running_handlers");
/// Goes back to the stream that was in use when so many handlers were running.
void leaveHandlers(unsigned running) DP_EXPORT("leave_handlers");

namespace {

/// Has no room, so the first event of a thread calls `refill`.
Writer gUnopened{};

/// Takes the events that nobody reads. Each thread has its own cursor, and so stays in bounds.
Word gWastebasket[kChunkWords];
__thread Writer tDiscarding;

pthread_key_t gThreadEnd;
std::atomic<bool> gHadStream;
char gAnalyserExecutable[32];
std::uint32_t gSpace;
std::atomic<std::uint64_t> gEpoch;

/// The stream of this thread's signal handlers, while none runs. A timer may fire more often than
/// the analyser could take on new streams.
__thread std::atomic<Writer*> tHandlerWriter = &gUnopened;

/// What each running handler of this thread has interrupted. A jump leaves its frame unreadable.
struct Interruption {
  Writer* writer;
  bool inChunkChange;
};
constexpr unsigned kMostHandlers = 16;
__thread Interruption tInterruptions[kMostHandlers];
__thread std::atomic<unsigned> tRunningHandlers;
__thread volatile bool tChangesChunk;

/// While one lives, the thread's stream is in no state to go on from.
struct ChunkChange {
  ChunkChange() { mark(true); }
  ~ChunkChange() { mark(false); }

  static void mark(bool changes) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    tChangesChunk = changes;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
};

Stream* ownStream() {
  if (tWriter == &gUnopened || tWriter == &tDiscarding) return nullptr;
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
      stream->space = gSpace;
      // Uninstrumented code may have started this thread.
      if (gettid() != stream->process) ++gEpoch;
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

/// A chunk that is cut short is not worth waking the analyser for, until many are waiting.
void publishChunk(Stream& stream) {
  if (stream.writer.cursor == nullptr) return;
  const bool full = stream.writer.cursor >= stream.writer.limit;
  stream.lengths[stream.published % kChunks] = stream.writer.cursor - stream.chunkStart;
  stream.epochs[stream.published % kChunks] = gEpoch;
  {
    const ChunkChange change;
    stream.writer = {};
    ++stream.published;
  }
  if (stream.published - stream.consumed >= kChunks / 2 || full)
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
  const ChunkChange change;
  Word* start = gChannel->rings[&stream - gChannel->streams][stream.published % kChunks];
  stream.chunkStart = start;
  stream.epochs[stream.published % kChunks] = gEpoch;
  stream.writer = {start, start + kChunkWords - kMaxEventWords};
  return true;
}

void closeStream() {
  const KeepErrno keep;
  Stream* stream = ownStream();
  if (stream == nullptr) return;
  tWriter = &gUnopened;
  publishChunk(*stream);
  stream->state = StreamState::Closed;
  channel::wake(gChannel->analyserAsleep);
}

Interruption endInnermostHandler() {
  closeStream();
  const Interruption interrupted = tInterruptions[(tRunningHandlers - 1) % kMostHandlers];
  tWriter = interrupted.writer;
  --tRunningHandlers;
  return interrupted;
}

void endThread(void* /*stream*/) {
  closeStream();
  tWriter = tHandlerWriter.exchange(&gUnopened);
  closeStream();
  ++gEpoch;
}

void beginSpace() {
  gSpace = gChannel->spaceCount++;
  gEpoch = 0;
  tHandlerWriter = tWriter = &gUnopened;
  // A child that a handler forks must not go back to its parent's streams.
  for (Interruption& interrupted : tInterruptions) interrupted = {&gUnopened};
}

} // namespace

__thread Writer* tWriter = &gUnopened;

void startStreams() {
  std::snprintf(gAnalyserExecutable, sizeof gAnalyserExecutable, "/proc/%d/exe",
                gChannel->analyser);
  pthread_key_create(&gThreadEnd, endThread);
  pthread_atfork(nullptr, nullptr, beginSpace);
  beginSpace();
}

unsigned runningHandlers() { return tRunningHandlers; }

unsigned beginHandler() {
  // The count can outgrow the ring only through jumps that uninstrumented code lands.
  const unsigned running = tRunningHandlers;
  tInterruptions[running % kMostHandlers] = {tWriter, tChangesChunk};
  tRunningHandlers = running + 1;
  tWriter = tHandlerWriter.exchange(&gUnopened);
  return running;
}

void endHandler(unsigned running) {
  leaveHandlers(running + 1);
  // A handler that interrupted this one may have left a stream of its own there.
  tWriter = tHandlerWriter.exchange(tWriter);
  tChangesChunk = endInnermostHandler().inChunkChange;
}

void leaveHandlers(unsigned running) {
  while (tRunningHandlers > running)
    if (endInnermostHandler().inChunkChange) gChannel->lost = true;
}

void handOver(bool startsThread) {
  if (startsThread) noteUnprofiledThread();
  Stream* stream = ownStream();
  if (stream == nullptr || (gEpoch == 0 && !startsThread)) return;
  const KeepErrno keep;
  publishChunk(*stream);
  ++gEpoch;
}

void refill() {
  const KeepErrno keep;
  Stream* stream = ownStream();
  if (stream != nullptr)
    publishChunk(*stream);
  else if (gChannel != nullptr && tWriter == &gUnopened)
    stream = openStream();
  // A signal handler may use up the room that the code it interrupts still counts on.
  tDiscarding = {gWastebasket, gWastebasket + kChunkWords - 2 * kMaxEventWords};
  tWriter = stream != nullptr && beginChunk(*stream) ? &stream->writer : &tDiscarding;
}

} // namespace dp::runtime
