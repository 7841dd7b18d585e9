#include "speculation/loop_model.h"
#include "tests/speculation/dice.h"

#include <gtest/gtest.h>

#include <set>

namespace dp {
namespace {

constexpr std::uint32_t kCount = 64;
constexpr double kLength = 1000;

/// kCount iterations of kLength. Every `period`th reads at `sink` what was written at `source`.
Workload evenLoop(std::uint64_t sink, std::uint64_t source, std::uint32_t period = 1,
                  std::uint32_t distance = 1) {
  LoopSample sample{.iterations = std::vector<SampledIteration>(kCount, {1000})};
  for (std::uint32_t index = std::max(period, distance); index < kCount; index += period)
    sample.flows.push_back({index, 0, distance, source, sink});
  return {sample, {true}};
}

Machine freeMachine(unsigned cores) { return {.cores = cores, .bufferBytes = 1e9}; }

const Policy kTls{.speculates = true, .irrevocable = {false}};

TEST(Doall, TakesTheBusiestCore) {
  EXPECT_EQ(doallTime(evenLoop(0, 0), 16), 4 * kLength);
  EXPECT_EQ(doallTime(evenLoop(0, 0), 10), 7 * kLength);
  EXPECT_EQ(doallTime(Workload({.iterations = {{1}, {1}, {100}, {1}}}, {}), 4), 100);
}

TEST(Doall, CopiesKeepTheirWork) {
  const Workload workload({.iterations = {{10, 1'000'000}}}, {});
  EXPECT_DOUBLE_EQ(workload.work(), 1e7);
  EXPECT_DOUBLE_EQ(doallTime(workload, 8), 1e7 / 8);
}

TEST(Doacross, TheSegmentAndTheSignalSetThePace) {
  const std::vector<Segment> segments{Segment(kCount, {100, 300})};
  Machine machine = freeMachine(16);
  machine.signal = 50;
  EXPECT_EQ(runInOrder(evenLoop(100, 300), {segments}, machine).time, kLength + (kCount - 1) * 250);
  // With two cores, the cores do.
  machine.cores = 2;
  EXPECT_EQ(runInOrder(evenLoop(100, 300), {segments}, machine).time, 250 + kCount * kLength / 2);
}

TEST(Doacross, WaitsToKnowThatTheLoopGoesOn) {
  EXPECT_EQ(runInOrder(evenLoop(0, 0), {.exitOffset = 500}, freeMachine(16)).time,
            kLength + (kCount - 1) * 500);
}

TEST(Tls, AValueFromEndToStartIsSerialAndCostsItsSquashes) {
  Machine machine = freeMachine(8);
  machine.squash = 30;
  const Outcome outcome = runInOrder(evenLoop(0, 1000), kTls, machine);
  EXPECT_EQ(outcome.time, kCount * kLength + (kCount - 1) * 30);
  EXPECT_EQ(outcome.aborts, (kCount - 1.0) / kCount);
  EXPECT_EQ(outcome.abortsBy[0], outcome.aborts);
}

TEST(Tls, EachRareConflictCostsOneRound) {
  const Outcome outcome = runInOrder(evenLoop(0, 1000, 16), kTls, freeMachine(64));
  EXPECT_EQ(outcome.time, 4 * kLength);
  EXPECT_EQ(outcome.aborts, 3.0 / kCount);
}

TEST(Tls, NothingAbortsOnAValueThatIsEarlyOrFar) {
  for (const Workload& workload : {evenLoop(900, 100), evenLoop(0, 1000, 1, 8)}) {
    const Outcome outcome = runInOrder(workload, kTls, freeMachine(8));
    EXPECT_EQ(outcome.time, kCount * kLength / 8);
    EXPECT_EQ(outcome.aborts, 0);
  }
}

TEST(Tls, CommitsTakeTurns) {
  Machine machine = freeMachine(64);
  machine.commit = 100;
  EXPECT_EQ(runInOrder(evenLoop(900, 100), kTls, machine).time, kLength + kCount * 100);
}

TEST(Tls, AFullBufferWaitsToBeOldest) {
  Workload workload = evenLoop(900, 100);
  workload.bytesWrittenPerInstruction = 4;
  Machine machine = freeMachine(16);
  machine.bufferBytes = 1000;
  const Outcome outcome = runInOrder(workload, kTls, machine);
  EXPECT_EQ(outcome.time, kLength + (kCount - 1) * 750);
  EXPECT_EQ(outcome.overflows, 1);
}

TEST(Tls, OutputWaitsToBeOldestAndNeverAborts) {
  const Outcome outcome =
      runInOrder(evenLoop(200, 200), {.speculates = true, .irrevocable = {true}}, freeMachine(16));
  EXPECT_EQ(outcome.time, kLength + (kCount - 1) * 800);
  EXPECT_EQ(outcome.aborts, 0);
}

TEST(DataflowLimit, IsTheLongerOfTheWorkAndThePath) {
  const DataflowLimit limit(evenLoop(100, 300));
  EXPECT_EQ(limit.time(64), kLength + (kCount - 1) * 200);
  EXPECT_EQ(limit.time(2), kCount * kLength / 2);
}

LoopSample randomSample(Dice& dice, LoopFinding& loop) {
  LoopSample sample{.instructions = 1'000'000, .bytesWrittenPerInstruction = 1.0 * dice.below(3)};
  std::vector<unsigned> odds;
  for (auto count = dice.between(0, 4); count > 0; --count) {
    odds.push_back(dice.among({1, 2, 10, 50}));
    sample.dependences.push_back(
        {.sourceAt = dice.below(11) / 10.0, .sinkAt = dice.below(11) / 10.0});
    loop.dependences.push_back({.sink = {"f.c", dice.below(8)}});
  }
  const std::uint64_t longest = dice.among({5, 300, 50'000});
  const std::uint64_t reach = dice.among({1, 4, 80});
  for (std::uint32_t index = 0, count = dice.between(1, 200); index < count; ++index) {
    sample.iterations.push_back(
        {dice.below(longest) + 1U, dice.oneIn(100) ? 40U : 1U, dice.oneIn(60)});
    for (std::uint32_t dependence = 0; dependence < odds.size(); ++dependence)
      if (dice.oneIn(odds[dependence]))
        sample.flows.push_back(
            {index, dependence, dice.below(reach) + 1, dice.below(longest), dice.below(longest)});
  }
  if (dice.oneIn(4)) loop.obstacles.push_back({ObstacleKind::EarlyExit});
  if (dice.oneIn(4)) loop.obstacles.push_back({ObstacleKind::HiddenState, "puts", {"f.c", 0}});
  if (loop.dependences.empty() && loop.obstacles.empty()) loop.verdict = Verdict::Parallel;
  return sample;
}

TEST(Models, NoneBeatsTheDataflowLimit) {
  std::set<Strategy> chosen;
  for (unsigned seed = 0; seed < 600; ++seed) {
    Dice dice(seed);
    LoopFinding loop{.invocations = 1, .instructions = 1'000'000, .coverage = 0.5};
    const LoopSample sample = randomSample(dice, loop);
    Machine machine = dice.oneIn(2) ? freeMachine(16) : namedMachines()[dice.below(3)];
    machine.speculates = !dice.oneIn(5);
    LoopModel model(loop);
    model.add(sample, eachAsItself(loop));
    model.predict(machine, loop.speculation, loop.dependences);
    chosen.insert(loop.speculation.strategy);
    ASSERT_EQ(loop.speculation.predictions.size(), 6);
    for (const Prediction& at : loop.speculation.predictions) {
      ASSERT_LE(std::max({at.doall, at.doacross, at.tls, at.hybrid}), at.limit * (1 + 1e-9))
          << "seed " << seed;
      ASSERT_LE(at.limit, at.cores * (1 + 1e-9)) << "seed " << seed;
      ASSERT_DOUBLE_EQ(at.program, 1 / (0.5 + 0.5 / at.loop));
    }
  }
  EXPECT_GE(chosen.size(), 4);
}

TEST(Windows, EachLevelKeepsOneOfThoseBelowIt) {
  std::set<std::uint64_t> places;
  for (unsigned level = 1; level < 20; ++level) {
    for (std::uint64_t block = 0; block < 32; ++block) {
      const std::uint64_t window = windowKept(level, block);
      ASSERT_EQ(window >> level, block);
      ASSERT_EQ(windowKept(level - 1, window >> (level - 1)), window);
      if (level == 3) places.insert(window % 8);
    }
  }
  EXPECT_GE(places.size(), 6);
}

} // namespace
} // namespace dp
