// The analyser's stages, each by itself, on made-up loops. Items are the program's accesses.
#include "parallel-analysis/decoder.h"
#include "parallel-analysis/flow_finder.h"
#include "parallel-analysis/register_file.h"
#include "parallel-analysis/shard.h"

#include <benchmark/benchmark.h>

#include <chrono>
#include <random>

namespace dp {
namespace {

using channel::Word;

constexpr Word kFrom = 0x1000'0000;
constexpr Word kTo = 0x2000'0000;
constexpr Word kElements = 1U << 20U;
constexpr Word kRowElements = 1024;

enum EventId : std::uint8_t { kCopy, kStridedCopy, kRecurrence, kEnd, kStep, kTest, kBody };

/// `for (step...) for (i...) to[...] = from[...];`, or an inner loop on one register.
ModuleFacts makeFacts() {
  using enum StepKind;
  return {
      .objects = {{.name = "state", .storage = Storage::Register}},
      .sites = {{.variable = "from"}, {.variable = "to"}, {.variable = "state", .object = 0}},
      .loops = {{.function = 0},
                {.ordinal = 1, .function = 0, .parent = 0, .candidates = {{.object = 0}}}},
      .functions = {{.registers = 1}},
      .events = {{3, 8, {{Iterate, 1}, {Read, 0, 1, 8, 0, 2}, {Write, 1, 2, 8, 0, 4}}},
                 {3, 0, {{Nest, 0}}},
                 {1, 8, {{Iterate, 1}, {Read, 2, 0, 8, 0, 2}, {Write, 2, 0, 8, 0, 4}}},
                 {1, 1, {{Finish, 1}}},
                 {1, 1, {{Iterate, 0}}},
                 {1, 2},
                 {3, 6, {{Read, 0, 1, 8, 0, 0}, {Write, 1, 2, 8, 0, 2}}}},
      // Its forms are the test, and the two addresses, of every other element.
      .nests =
          {{.loops = {{.source = 1}},
            .nodes = {{.event = kTest, .position = {0, 0}, .test = 0, .testsLoop = true, .next = 1},
                      {.event = kBody, .position = {0, 1}, .addresses = {1, 2}, .next = 0}},
            .width = 2,
            .coefficients = {{0, kRowElements - 1}, {0, ~Word{0}}, {1}, {0, 16}, {2}, {0, 16}}}},
  };
}

/// One iteration of the outer loop, in which `row` gives the events of each inner invocation.
template <typename Row> std::vector<Word> makeStep(Row row) {
  std::vector<Word> words{kStep};
  for (Word first = 0; first < kElements; first += kRowElements) {
    row(words, first);
    words.push_back(kEnd);
  }
  return words;
}

template <typename Subscript> std::vector<Word> copies(Subscript subscript) {
  return makeStep([&](std::vector<Word>& words, Word first) {
    for (Word i = first; i < first + kRowElements; ++i)
      words.insert(words.end(), {kCopy, kFrom + 8 * subscript(i), kTo + 8 * subscript(i)});
  });
}

std::vector<Word> sequential() {
  return copies([](Word i) { return i; });
}

std::vector<Word> scattered() {
  std::seed_seq seed{1};
  std::mt19937_64 random(seed);
  return copies([&](Word) { return random() % kElements; });
}

std::vector<Word> strided() {
  return makeStep([](std::vector<Word>& words, Word first) {
    words.insert(words.end(), {kStridedCopy, kFrom + 16 * first, kTo + 16 * first});
  });
}

std::vector<Word> recurrence() {
  return makeStep(
      [](std::vector<Word>& words, Word) { words.insert(words.end(), kRowElements, kRecurrence); });
}

enum class Stage : std::uint8_t { Decode, Registers, Memory };

void timeStage(benchmark::State& state, Stage timed, std::vector<Word> (*makeEvents)()) {
  Program program;
  program.addModule(makeFacts(), 0, 0);
  EventTable table(program, [] {});
  ControlObservations seen;
  Decoder decoder(program, table, seen, 1);
  RegisterFile registers(program, 0);
  Shard shard(program, 0, 1);
  FlowFinder flows(program, 0);
  Batch batch(1);
  const std::vector<Word> events = makeEvents();

  while (state.KeepRunning()) {
    std::chrono::duration<double> spent{};
    const auto run = [&](Stage stage, auto work) {
      const auto start = std::chrono::steady_clock::now();
      work();
      if (stage == timed) spent += std::chrono::steady_clock::now() - start;
    };
    for (std::span<const Word> rest = events; !rest.empty();) {
      run(Stage::Decode, [&] {
        decoder.beginBatch(batch);
        rest = rest.subspan(decoder.decode(rest));
        decoder.endBatch();
      });
      run(Stage::Registers, [&] { registers.consume(batch); });
      run(Stage::Memory, [&] {
        shard.consume(batch);
        flows.consume(batch);
      });
    }
    state.SetIterationTime(spent.count());
  }
  if (decoder.sawGarbage()) state.SkipWithError("the events do not match the facts");
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(2 * kElements));
}

BENCHMARK_CAPTURE(timeStage, decode, Stage::Decode, sequential)->UseManualTime();
BENCHMARK_CAPTURE(timeStage, registers, Stage::Registers, recurrence)->UseManualTime();
BENCHMARK_CAPTURE(timeStage, memory_sequential, Stage::Memory, sequential)->UseManualTime();
BENCHMARK_CAPTURE(timeStage, memory_scattered, Stage::Memory, scattered)->UseManualTime();
BENCHMARK_CAPTURE(timeStage, memory_strided, Stage::Memory, strided)->UseManualTime();

} // namespace
} // namespace dp
