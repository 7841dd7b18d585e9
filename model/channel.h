// The shared memory through which a profiled program hands its events to `dp-hybrid run`.
//
// Each thread owns a stream: a ring of chunks that it fills with events and the analyser empties.
// An event is a header word, which is its index in the module facts plus the module's first event
// id, followed by the words that those facts call for. No event spans two chunks.
//
// A thread publishes its chunk before it lets another go on, and then moves its process on to a new
// epoch. The analyser takes a process's chunks by epoch, and so in the order of its
// synchronisation.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <ctime>

/// Names what instrumented code takes from the runtime. The version makes objects from another
/// release fail to link, where they would otherwise be misread.
#define DP_RUNTIME_SYMBOL(name) "__dp_hybrid_v4_" name

namespace dp::channel {

using Word = std::uint64_t;

/// The analyser holds the channel open under this number and name. Programs find it among their
/// ancestors in /proc, so that neither their environment nor their descriptors change.
inline constexpr int kDescriptor = 201;
inline constexpr const char* kName = DP_RUNTIME_SYMBOL("channel");

/// A larger ring would push the analyser's batches out of the cache.
inline constexpr std::size_t kChunkWords = 4096;
inline constexpr std::size_t kChunks = 32;
inline constexpr std::size_t kMaxEventWords = 255;
inline constexpr std::size_t kMaxStreams = 256;
inline constexpr std::size_t kMaxModules = 65'536;
inline constexpr std::size_t kFactBytes = std::size_t{256} << 20;

/// Precedes each instrumented function, so that an indirect call can tell what it calls.
inline constexpr Word kFunctionMark = 0x3276'6279'6870'64cc;

/// Instrumented code appends at `cursor`, after asking for a new chunk if that has reached `limit`.
/// It may then write up to `kMaxEventWords` words, in several events, unless it makes a call.
struct Writer {
  Word* cursor;
  Word* limit;
};
static_assert(offsetof(Writer, cursor) == 0 && offsetof(Writer, limit) == sizeof(Word));

enum class StreamState : std::uint32_t { Free, Claimed, Open, Closed };

struct Stream {
  /// Lives here, and not in the thread, so that a crash leaves the last events readable.
  alignas(64) Writer writer;
  Word* chunkStart; ///< In the program's address space, as the writer's pointers are.

  alignas(64) std::atomic<StreamState> state;
  pid_t process;
  std::uint32_t space; ///< Numbers the address space, which `exec` changes too.
  std::atomic<std::uint32_t> published;
  std::atomic<std::uint32_t> consumed;
  std::atomic<std::uint32_t> writerAsleep;
  std::uint32_t lengths[kChunks];
  std::uint64_t epochs[kChunks]; ///< 0 until the process has a second thread.
};

struct Module {
  std::atomic<bool> ready;
  std::uint64_t hash;
  std::uint64_t firstEvent;
  std::uint64_t factsOffset;
  std::uint64_t factsSize;
};

struct Channel {
  pid_t analyser;
  std::atomic<bool> closed;     ///< Nothing is read any more.
  std::atomic<bool> lost;       ///< A limit of the channel was passed.
  std::atomic<bool> concurrent; ///< One address space had several streams.
  bool everyIteration;          ///< Proved loops are to write their events too.
  std::atomic<std::uint32_t> analyserAsleep;
  std::atomic<std::uint32_t> streamsUsed;
  std::atomic<std::uint32_t> spaceCount;
  std::atomic<std::uint32_t> moduleCount;
  std::atomic<std::uint64_t> eventCount;
  std::atomic<std::uint64_t> factsUsed;
  Stream streams[kMaxStreams];
  Module modules[kMaxModules];
  alignas(4096) Word rings[kMaxStreams][kChunks][kChunkWords];
  char facts[kFactBytes];
};

/// Sleeps until `wake`, or for a short while: the other side may have died.
inline void sleepOn(std::atomic<std::uint32_t>& asleep) {
  const timespec patience{0, 20'000'000};
  syscall(SYS_futex, &asleep, FUTEX_WAIT, 1, &patience);
}

inline void wake(std::atomic<std::uint32_t>& asleep) {
  if (asleep.load() != 0 && asleep.exchange(0) != 0)
    syscall(SYS_futex, &asleep, FUTEX_WAKE, INT_MAX);
}

} // namespace dp::channel
