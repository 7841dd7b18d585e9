#include "parallel-analysis/channel_reader.h"

#include "model/error.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <csignal>
#include <system_error>

namespace dp {

using channel::kChunks;
using channel::Stream;
using channel::StreamState;

namespace {

channel::Channel* makeChannel() {
  const int file = memfd_create(channel::kName, MFD_CLOEXEC);
  void* memory = MAP_FAILED;
  if (file >= 0 && ftruncate(file, sizeof(channel::Channel)) == 0 &&
      fcntl(file, F_DUPFD_CLOEXEC, channel::kDescriptor) == channel::kDescriptor)
    memory = mmap(nullptr, sizeof(channel::Channel), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED)
    throw Error("cannot share {} MB of address space with the program as descriptor {} ({}); "
                "check that the descriptor is free, and `ulimit -a`",
                sizeof(channel::Channel) >> 20U, channel::kDescriptor,
                std::generic_category().message(errno));
  ::close(file);
  return static_cast<channel::Channel*>(memory);
}

bool isAlive(pid_t process) { return kill(process, 0) == 0 || errno != ESRCH; }

std::uint64_t nextEpoch(const Stream& stream) { return stream.epochs[stream.consumed % kChunks]; }

} // namespace

ChannelReader::ChannelReader() : channel_(makeChannel()) { channel_->analyser = getpid(); }

ChannelReader::~ChannelReader() {
  munmap(channel_, sizeof *channel_);
  ::close(channel::kDescriptor);
}

void ChannelReader::close() {
  channel_->closed = true;
  channel::wake(channel_->analyserAsleep);
}

bool ChannelReader::isInTurn(std::uint32_t index) const {
  const Stream& stream = channel_->streams[index];
  if (stream.published == stream.consumed || nextEpoch(stream) == 0) return true;
  // Whatever this chunk must follow was published before it, and so is in sight by now.
  return std::ranges::none_of(
      std::span(channel_->streams, channel_->streamsUsed), [&](const Stream& other) {
        return other.published != other.consumed && other.space == stream.space &&
               nextEpoch(other) < nextEpoch(stream);
      });
}

bool ChannelReader::isReady(std::uint32_t index, bool checkProcess) {
  Stream& stream = channel_->streams[index];
  const StreamState state = stream.state;
  if (state != StreamState::Open && state != StreamState::Closed) return false;
  Position& position = positions_[index];
  if (position.ended || stream.published != stream.consumed) return true;
  if (state == StreamState::Open && !checkProcess) return false;

  // Asked in the other order, a program that ends in between would seem to have outlived itself.
  const bool closed = channel_->closed;
  if (state == StreamState::Open && isAlive(stream.process)) {
    if (!closed) return false;
    outlived_ = true;
  } else if (stream.published != stream.consumed) {
    return true;
  } else if (stream.writer.cursor != nullptr) {
    stream.lengths[stream.published % kChunks] = stream.writer.cursor - stream.chunkStart;
    // Nothing came after this chunk, whatever epoch it began in.
    if (std::uint64_t& epoch = stream.epochs[stream.published % kChunks]; epoch != 0)
      epoch = UINT64_MAX;
    ++stream.published;
  }
  return position.ended = true;
}

std::optional<std::uint32_t> ChannelReader::waitForStream() {
  for (bool idle = false;; idle = true) {
    const bool closed = channel_->closed;
    if (idle) channel_->analyserAsleep = 1;
    const std::uint32_t used = channel_->streamsUsed;
    // Asking after processes costs system calls, so it waits until streams are scarce or idle.
    const bool checkProcesses = closed || idle || used > channel::kMaxStreams / 2;
    for (std::uint32_t turn = 0; turn < used; ++turn) {
      lastStream_ = (lastStream_ + 1) % used;
      if (isReady(lastStream_, checkProcesses) && isInTurn(lastStream_)) return lastStream_;
    }
    if (closed) return std::nullopt;
    if (idle) channel::sleepOn(channel_->analyserAsleep);
  }
}

bool ChannelReader::gainsThreads(std::uint32_t index) const {
  const Stream& stream = channel_->streams[index];
  return !positions_[index].threaded && stream.published != stream.consumed &&
         nextEpoch(stream) != 0;
}

ChannelReader::Process ChannelReader::beginBatch(std::uint32_t index) {
  Position& position = positions_[index];
  position.threaded |= gainsThreads(index);
  return {channel_->streams[index].space, position.threaded};
}

std::span<const channel::Word> ChannelReader::peek(std::uint32_t index) {
  const Stream& stream = channel_->streams[index];
  while (stream.published != stream.consumed && isInTurn(index) && !gainsThreads(index)) {
    const std::uint32_t chunk = stream.consumed % kChunks;
    const std::size_t length = std::min<std::size_t>(stream.lengths[chunk], channel::kChunkWords);
    if (length > 0)
      return std::span(channel_->rings[index][chunk], length).subspan(positions_[index].word);
    advance(index, 0);
  }
  return {};
}

std::span<const channel::Word> ChannelReader::waitForEvents(std::uint32_t index) {
  while (true) {
    const std::span<const channel::Word> words = peek(index);
    if (!words.empty() || positions_[index].ended || gainsThreads(index) ||
        waitForStream() != index)
      return words;
  }
}

void ChannelReader::advance(std::uint32_t index, std::size_t words) {
  Stream& stream = channel_->streams[index];
  std::size_t& position = positions_[index].word;
  position += words;
  if (position <
      std::min<std::size_t>(stream.lengths[stream.consumed % kChunks], channel::kChunkWords))
    return;
  position = 0;
  ++stream.consumed;
  // Waking the writer for half a ring at a time keeps context switches few.
  if (stream.published - stream.consumed <= kChunks / 2) channel::wake(stream.writerAsleep);
}

bool ChannelReader::releaseIfDrained(std::uint32_t index) {
  Stream& stream = channel_->streams[index];
  if (!positions_[index].ended || stream.published != stream.consumed) return false;
  positions_[index] = {};
  // A process that outlives the program may still be writing to its stream.
  if (!channel_->closed) stream.writer = {};
  stream.state = StreamState::Free;
  return true;
}

void ChannelReader::loadModules(Program& program) {
  loaded_.resize(std::min<std::size_t>(channel_->moduleCount, channel::kMaxModules));
  for (std::size_t i = 0; i < loaded_.size(); ++i) {
    const channel::Module& module = channel_->modules[i];
    if (loaded_[i] || !module.ready) continue;
    loaded_[i] = true;
    program.addModule(decodeFacts({channel_->facts + module.factsOffset, module.factsSize}),
                      module.hash, module.firstEvent);
  }
}

} // namespace dp
