#include "speculation/dynamic_gcd.h"
#include "speculation/oracle.h"
#include "speculation/trace_writer.h"
#include "tests/speculation/dice.h"

#include <gtest/gtest.h>

#include <set>

namespace dp {
namespace {

bool overlap(std::uint64_t a, std::uint64_t aBytes, std::uint64_t b, std::uint64_t bBytes) {
  return std::max(a, b) < std::min(a + aBytes, b + bBytes);
}

TEST(DynamicGcd, EqualsEnumeration) {
  using Pairs = std::multiset<std::pair<std::uint64_t, std::uint64_t>>;
  std::size_t conflicts = 0;
  for (unsigned seed = 0; seed < 20'000; ++seed) {
    Dice dice(seed);
    const std::uint64_t origin = dice.among({1 << 20, 1LL << 56});
    const std::int64_t scale = dice.among({1, 1, 1, 4, 1001});
    const auto row = [&] {
      return Strided{origin + dice.between(-40, 40) * scale,
                     dice.oneIn(6) ? 0 : dice.between(-12, 12) * scale, dice.below(16) + 1U,
                     static_cast<std::uint64_t>(dice.among({0, 1, 2, 4, 8, 8, 13}))};
    };
    const Strided a = row();
    const Strided b = row();
    Pairs expected;
    for (std::uint64_t i = 0; i < a.count; ++i)
      for (std::uint64_t j = 0; j < b.count; ++j)
        if (overlap(a.at(i), a.width, b.at(j), b.width)) expected.emplace(i, j);
    Pairs found;
    dynamicGcd(a, b, [&](const Conflicts& set) {
      for (std::uint64_t i = 0; i < set.a.count; ++i)
        for (std::uint64_t j = 0; j < set.b.count; ++j)
          if (!set.paired || i == j) found.emplace(set.a.at(i), set.b.at(j));
      return true;
    });
    ASSERT_EQ(found, expected) << "seed " << seed;
    conflicts += found.size();
  }
  EXPECT_GT(conflicts, 20'000);
}

/// A loop whose instructions each run some times in an iteration, and mostly keep a stride.
class RandomLoop {
public:
  explicit RandomLoop(unsigned seed) : dice_(seed), writer_(trace, ~std::uint64_t{0}) {
    for (std::uint32_t index = 0, count = dice_.between(1, 5); index < count; ++index) {
      trace.instructions.push_back({.node = {"f.c", dice_.below(6)}, .writes = dice_.oneIn(2)});
      trace.blocks.push_back({1, {{index, 0}}});
      // Twins meet in every iteration, and mostly in no two.
      habits_.push_back(index > 0 && dice_.oneIn(2) ? habits_.back() : newHabit());
    }
    for (auto invocations = dice_.between(1, 3); invocations > 0; --invocations) {
      ++invocation_;
      for (std::int64_t iteration = 0, count = dice_.between(1, 24); iteration < count; ++iteration)
        runIteration(iteration);
    }
  }

  [[nodiscard]] Ddg bruteForce() const {
    std::set<DdgEdge> edges;
    for (const Access& a : accesses_) {
      for (const Access& b : accesses_) {
        const TracedInstruction& source = trace.instructions[a.instruction];
        const TracedInstruction& sink = trace.instructions[b.instruction];
        if (a.invocation == b.invocation && a.iteration < b.iteration &&
            (source.writes || sink.writes) && overlap(a.address, a.width, b.address, b.width))
          edges.insert({source.node, sink.node, kindBetween(source.writes, sink.writes)});
      }
    }
    return {edges.begin(), edges.end()};
  }

  LoopTrace trace;

private:
  struct Habit {
    std::uint64_t address;
    std::int64_t stride;
    std::uint64_t width;
    std::int64_t times;
    unsigned oddsOfChange;
  };

  struct Access {
    std::uint32_t instruction;
    unsigned invocation;
    std::int64_t iteration;
    std::uint64_t address;
    std::uint64_t width;
  };

  std::uint64_t anyAddress() { return 100'000 + dice_.between(-8, 8) * dice_.among({1, 8, 64}); }

  Habit newHabit() {
    return {anyAddress(), dice_.among({0, 8, 8, -8, 16, 24, 3, -5, 300}),
            static_cast<std::uint64_t>(dice_.among({1, 2, 4, 8, 8, 300})), dice_.between(1, 3),
            static_cast<unsigned>(dice_.among({2, 15, 1000, 1000}))};
  }

  void runIteration(std::int64_t iteration) {
    for (std::uint32_t index = 0; index < habits_.size(); ++index) {
      Habit& habit = habits_[index];
      if (dice_.oneIn(habit.oddsOfChange)) habit.address = dice_.oneIn(2) ? anyAddress() : 100'000;
      const auto times = dice_.oneIn(habit.oddsOfChange) ? dice_.between(0, 6) : habit.times;
      for (std::int64_t done = 0; done < times; ++done, habit.address += habit.stride) {
        accesses_.push_back({index, invocation_, iteration, habit.address, habit.width});
        writer_.access(index, habit.address, habit.width);
        writer_.block(index);
      }
    }
    writer_.endIteration(iteration == 0);
  }

  Dice dice_;
  TraceWriter writer_;
  std::vector<Habit> habits_;
  std::vector<Access> accesses_;
  unsigned invocation_ = 0;
};

TEST(OracleDdg, EqualsBruteForce) {
  unsigned withEdges = 0;
  constexpr unsigned kLoops = 10'000;
  for (unsigned seed = 0; seed < kLoops; ++seed) {
    const RandomLoop loop(seed);
    const Ddg expected = loop.bruteForce();
    ASSERT_EQ(oracleDdg(loop.trace), expected) << "seed " << seed;
    withEdges += expected.empty() ? 0 : 1;
  }
  EXPECT_GT(withEdges, kLoops / 4);
  EXPECT_LT(withEdges, kLoops * 9 / 10);
}

} // namespace
} // namespace dp
