// What the parts of the runtime share. It lives in the user's process, so it uses libc alone,
// allocates nothing, prints nothing and keeps errno.
#pragma once

#include "model/channel.h"

#include <cerrno>

#define DP_EXPORT(name) __asm__(DP_RUNTIME_SYMBOL(name)) __attribute__((visibility("default")))

namespace dp::runtime {

/// Null unless the program runs under `dp-hybrid run`.
extern channel::Channel* gChannel;

/// Where this thread's events go.
extern __thread channel::Writer* tWriter DP_EXPORT("writer");

/// Looks for the analyser, once.
void attach();
/// Null unless the analyser holds memory of this name open under this number, and it fits.
void* mapFromAnalyser(int descriptor, const char* name, std::size_t size);

/// In a focused build, another thread or a signal handler may run without ever opening a stream.
void noteUnprofiledThread();

/// Readies the streams, once the channel is known.
void startStreams();
/// Gives a signal handler a stream apart from the interrupted one. Returns how many handlers were
/// running in this thread already.
unsigned beginHandler();
void endHandler(unsigned running);

/// The string and its terminator, up to `limit` bytes.
std::size_t stringBytes(const char* text, std::size_t limit) DP_EXPORT("string_bytes");

bool isInstrumented(const char* code) DP_EXPORT("is_instrumented");

class KeepErrno {
public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno&) = delete;
  KeepErrno& operator=(const KeepErrno&) = delete;
  ~KeepErrno() { errno = saved_; }

private:
  int saved_ = errno;
};

} // namespace dp::runtime
