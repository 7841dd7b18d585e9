// Finds the analyser, and tells it about each instrumented module.
#include "runtime/runtime.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>

namespace dp::runtime {

using channel::Channel;

Channel* gChannel = nullptr;

/// Returns the id of the module's first event.
std::uint64_t registerModule(const char* facts, std::uint64_t size, std::uint64_t hash,
                             std::uint64_t events) DP_EXPORT("register");

namespace {

constexpr std::size_t kPathBytes = 64;

pid_t parentOf(pid_t process) {
  char text[256];
  std::snprintf(text, sizeof text, "/proc/%d/stat", process);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[length < 0 ? 0 : length] = '\0';
  // The line reads "pid (name) S parent", and the name may hold anything.
  const char* nameEnd = std::strrchr(text, ')');
  return nameEnd == nullptr ? 0 : static_cast<pid_t>(std::strtol(nameEnd + 4, nullptr, 10));
}

/// The ancestor that holds the channel, as this process's /proc numbers it.
pid_t gHolder = 0;

int openShared(pid_t process, int descriptor, const char* name) {
  char path[kPathBytes];
  char target[kPathBytes] = {};
  std::snprintf(path, sizeof path, "/proc/%d/fd/%d", process, descriptor);
  if (readlink(path, target, sizeof target - 1) < 0) return -1;
  return std::strstr(target, name) == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
}

void* mapShared(int file, std::size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, size, MADV_DONTDUMP);
  return memory;
}

Channel* mapChannelOf(pid_t process) {
  const int file = openShared(process, channel::kDescriptor, channel::kName);
  if (file < 0) return nullptr;
  gHolder = process;
  void* memory = mapShared(file, sizeof(Channel));
  // A limit on this process's memory must not pass for a complete run.
  if (const bool lost = true; memory == nullptr)
    std::ignore = pwrite(file, &lost, sizeof lost, offsetof(Channel, lost));
  close(file);
  return static_cast<Channel*>(memory);
}

void findChannel() {
  for (pid_t process = getppid(); process > 0 && gChannel == nullptr; process = parentOf(process))
    gChannel = mapChannelOf(process);
  if (gChannel != nullptr) startStreams();
}

const channel::Module* findModule(std::uint64_t hash) {
  const std::uint32_t count = gChannel->moduleCount;
  for (std::uint32_t i = 0; i < count && i < channel::kMaxModules; ++i) {
    const channel::Module& module = gChannel->modules[i];
    if (module.ready && module.hash == hash) return &module;
  }
  return nullptr;
}

} // namespace

void attach() {
  static pthread_once_t attached = PTHREAD_ONCE_INIT;
  pthread_once(&attached, findChannel);
}

void* mapFromAnalyser(int descriptor, const char* name, std::size_t size) {
  const int file = openShared(gHolder, descriptor, name);
  if (file < 0) return nullptr;
  void* memory = mapShared(file, size);
  close(file);
  return memory;
}

std::uint64_t registerModule(const char* facts, std::uint64_t size, std::uint64_t hash,
                             std::uint64_t events) {
  const KeepErrno keep;
  attach();
  if (gChannel == nullptr) return 0;
  // A script may start the same program a thousand times.
  if (const channel::Module* known = findModule(hash)) return known->firstEvent;

  const std::uint32_t index = gChannel->moduleCount++;
  const std::uint64_t offset = gChannel->factsUsed.fetch_add(size);
  const std::uint64_t firstEvent = gChannel->eventCount.fetch_add(events);
  if (index >= channel::kMaxModules || offset + size > channel::kFactBytes) {
    gChannel->lost = true;
    return firstEvent;
  }
  std::memcpy(gChannel->facts + offset, facts, size);
  channel::Module& module = gChannel->modules[index];
  module.hash = hash;
  module.firstEvent = firstEvent;
  module.factsOffset = offset;
  module.factsSize = size;
  module.ready = true;
  return firstEvent;
}

} // namespace dp::runtime
