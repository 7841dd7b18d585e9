// Saves the events of a program with one thread, and times their analysis on one core and on two.
// The program keeps stdout; stderr takes the two times in seconds, a line for each round.
#include "model/error.h"
#include "parallel-analysis/analyser.h"

#include <fmt/core.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace dp {
namespace {

using channel::Channel;
using channel::Word;

constexpr int kRounds = 5;

/// The channel of the analyser that exists, as a program sees it.
auto mapChannel() {
  void* memory =
      mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, channel::kDescriptor, 0);
  if (memory == MAP_FAILED) throw Error("cannot map the analyser's channel");
  const auto unmap = [](Channel* mapped) { munmap(mapped, sizeof *mapped); };
  return std::unique_ptr<Channel, decltype(unmap)>(static_cast<Channel*>(memory), unmap);
}

class SavedEvents : public EventTap {
public:
  explicit SavedEvents(char* const* command) {
    Analyser analyser({});
    analyser.showEventsTo(this);
    const std::jthread program([&] {
      pid_t process = 0;
      if (posix_spawnp(&process, command[0], nullptr, nullptr, command, environ) == 0)
        waitpid(process, nullptr, 0);
      analyser.programEnded(true);
    });
    instructions_ = analyser.analyse().profile.instructions;
    const auto channel = mapChannel();
    if (channel->streamsUsed != 1) throw Error("{} did not write one stream", command[0]);
    facts_.assign(channel->facts, channel->factsUsed);
    modules_.assign(reinterpret_cast<const char*>(channel->modules),
                    channel->moduleCount * sizeof(channel::Module));
  }

  void see(Program& /*program*/, std::uint32_t /*stream*/, std::span<const Word> words) override {
    chunks_.emplace_back(words.begin(), words.end());
  }
  void endStream(std::uint32_t /*stream*/) override {}

  [[nodiscard]] double secondsOn(unsigned cores) const {
    const auto start = std::chrono::steady_clock::now();
    Analyser analyser({.jobs = cores});
    const std::jthread writer([&] {
      write(*mapChannel());
      analyser.programEnded(true);
    });
    if (analyser.analyse().profile.instructions != instructions_)
      throw Error("the saved events gave another profile");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

private:
  void write(Channel& channel) const {
    std::ranges::copy(facts_, channel.facts);
    std::ranges::copy(modules_, reinterpret_cast<char*>(channel.modules));
    channel.moduleCount = modules_.size() / sizeof(channel::Module);
    channel::Stream& stream = channel.streams[0];
    stream.process = getpid();
    stream.state = channel::StreamState::Open;
    channel.streamsUsed = 1;
    for (const std::vector<Word>& chunk : chunks_) {
      while (stream.published - stream.consumed == channel::kChunks) {
        stream.writerAsleep = 1;
        if (stream.published - stream.consumed == channel::kChunks)
          channel::sleepOn(stream.writerAsleep);
      }
      const std::size_t place = stream.published % channel::kChunks;
      std::ranges::copy(chunk, channel.rings[0][place]);
      stream.lengths[place] = chunk.size();
      ++stream.published;
      channel::wake(channel.analyserAsleep);
    }
    stream.state = channel::StreamState::Closed;
  }

  std::string facts_;
  std::string modules_;
  std::vector<std::vector<Word>> chunks_;
  std::uint64_t instructions_ = 0;
};

/// The calling thread, and those that it starts, keep to the first so many of the allowed cores.
void keepTo(const cpu_set_t& allowed, int cores) {
  cpu_set_t chosen{};
  for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&chosen) < cores; ++core)
    if (CPU_ISSET(core, &allowed)) CPU_SET(core, &chosen);
  sched_setaffinity(0, sizeof chosen, &chosen);
}

} // namespace
} // namespace dp

int main(int argc, char** argv) try {
  if (argc < 2) throw dp::Error("usage: saved-events PROGRAM ARGUMENTS...");
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  dp::keepTo(allowed, 2);
  const dp::SavedEvents events(argv + 1);
  for (int round = 0; round < dp::kRounds; ++round) {
    dp::keepTo(allowed, 1);
    const double onOne = events.secondsOn(1);
    dp::keepTo(allowed, 2);
    fmt::print(stderr, "{} {}\n", onOne, events.secondsOn(2));
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "saved-events: error: %s\n", error.what());
  return 1;
}
