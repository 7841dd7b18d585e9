#include "model/error.h"
#include "speculation/loop_trace.h"
#include "tests/speculation/dice.h"

#include <gtest/gtest.h>

namespace dp {
namespace {

using Symbols = std::vector<std::uint32_t>;

ControlTrace compress(const std::vector<Symbols>& iterations) {
  ControlTrace trace;
  ControlCompressor compressor(trace);
  for (const Symbols& iteration : iterations) {
    for (const std::uint32_t symbol : iteration) compressor.add(symbol);
    compressor.endIteration(&iteration == iterations.data());
  }
  return trace;
}

/// As nested loops with branches would give, so that repetitions are many and some are cut short.
Symbols nestedSymbols(Dice& dice, unsigned depth) {
  Symbols symbols;
  for (auto parts = dice.between(0, 4); parts > 0; --parts) {
    const Symbols body =
        depth == 0 || dice.oneIn(2) ? Symbols{dice.below(4)} : nestedSymbols(dice, depth - 1);
    for (auto times = dice.between(1, 4); times > 0; --times)
      symbols.insert(symbols.end(), body.begin(), body.end());
  }
  return symbols;
}

TEST(StrideTrace, ThePapersRowIsOneEntry) {
  StrideTrace trace;
  for (const auto address : {0x1100, 0x1104, 0x1108, 0x110C, 0x1110, 0x1114, 0x1118, 0x111C})
    trace.add(address, 4);
  EXPECT_EQ(trace.entries(), (std::vector<Strided>{{0x1100, 4, 8, 4}}));
}

TEST(StrideTrace, ABaseIsAnOffsetFromTheOneBefore) {
  StrideTrace trace;
  for (const auto address : {0x7000'0000, 0x7000'0008, 0x7000'0100, 0x7000'00F0})
    trace.add(address, 8);
  EXPECT_EQ(trace.entries(), (std::vector<Strided>{{0x7000'0000, 8, 2, 8}, {0x100, -16, 2, 8}}));
}

TEST(StrideTrace, RoundTripsThroughItsFile) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    LoopTrace trace{.instructions = {{}}};
    std::vector<std::pair<std::uint64_t, std::uint64_t>> accesses;
    for (auto rows = dice.between(0, 20); rows > 0; --rows) {
      const std::uint64_t base = dice.among({0, 4096, 0x7FFF'FFFF'0000}) + dice.below(64);
      const std::int64_t stride = dice.among({0, 1, 8, -8, -3, 1LL << 40});
      const std::uint64_t width = dice.among({0, 1, 4, 8, 1000});
      for (std::int64_t index = 0, count = dice.between(1, 9); index < count; ++index)
        accesses.emplace_back(base + stride * index, width);
    }
    for (const auto& [address, width] : accesses)
      trace.instructions[0].addresses.add(address, width);

    const LoopTrace stored = decodeTrace(encodeTrace(trace));
    StrideReader reader(stored.instructions[0].addresses);
    decltype(accesses) found;
    while (found.size() < accesses.size()) {
      const Strided row = reader.take(dice.between(1, 12));
      for (std::uint64_t index = 0; index < row.count; ++index)
        found.emplace_back(row.at(index), row.width);
    }
    ASSERT_EQ(found, accesses) << "seed " << seed;
  }
}

TEST(ControlTrace, ThePapersNestIsItsPattern) {
  const ControlTrace trace =
      compress({{1, 2, 3, 4, 5, 4, 5, 4, 5, 2, 3, 4, 5, 4, 5, 4, 5, 2, 3, 4, 5, 4, 5, 4, 5, 6, 7}});
  EXPECT_EQ(trace.spell(trace.runs.at(0).pattern), "(1)((2)(3)((4)(5),3),3)(6)(7)");
}

TEST(ControlTrace, EqualIterationsShareAPattern) {
  const ControlTrace trace = compress({{1, 2}, {1, 2}, {1, 3}, {1, 2}});
  EXPECT_EQ(trace.patterns.size(), 2);
  ASSERT_EQ(trace.runs.size(), 3);
  EXPECT_EQ(trace.runs[0].iterations, 2);
  EXPECT_EQ(trace.runs[0].pattern, trace.runs[2].pattern);
}

TEST(ControlTrace, RoundTripsThroughItsFile) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    std::vector<Symbols> iterations;
    for (auto count = dice.between(1, 8); count > 0; --count)
      iterations.push_back(!iterations.empty() && dice.oneIn(2)
                               ? iterations[dice.below(iterations.size())]
                               : nestedSymbols(dice, 3));
    const ControlTrace stored = decodeTrace(encodeTrace({.control = compress(iterations)})).control;
    std::vector<Symbols> found;
    for (const IterationRun& run : stored.runs) {
      Symbols symbols;
      stored.expand(run.pattern, [&](std::uint32_t symbol) { symbols.push_back(symbol); });
      found.insert(found.end(), run.iterations, symbols);
    }
    ASSERT_EQ(found, iterations) << "seed " << seed;
  }
}

TEST(LoopTrace, DamageIsRefused) {
  std::string bytes = encodeTrace({.control = compress({{1, 2, 3}})});
  bytes[bytes.size() / 2] ^= 1;
  EXPECT_THROW(decodeTrace(bytes), Error);
}

} // namespace
} // namespace dp
