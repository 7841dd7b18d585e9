#include "reports/advice.h"
#include "reports/explanation.h"
#include "reports/phrases.h"
#include "reports/region_words.h"
#include "reports/source_lines.h"
#include "reports/text.h"
#include "tests/reports/samples.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace dp {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string explained(const Findings& findings, std::size_t index) {
  return renderLoop(findings, findings.loops.at(index), {});
}

TEST(Printable, KeepsTextAndSpellsOutTheRest) {
  EXPECT_EQ(printable("naïve 日本 😀"), "naïve 日本 😀");
  EXPECT_EQ(printable("\x1b[2J\n\x7f"), R"(\x1b[2J\x0a\x7f)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(printable("caf\xe9 \xc0\xaf \xe6\x97"), R"(caf\xe9 \xc0\xaf \xe6\x97)");
}

TEST(Phrases, SharesNeverRoundToNoneOrAll) {
  EXPECT_EQ(percent(0), "0%");
  EXPECT_EQ(percent(1e-9), "<0.01%");
  EXPECT_EQ(percent(0.005), "0.5%");
  EXPECT_EQ(percent(0.9999), ">99%");
  EXPECT_EQ(percent(1), "100%");
}

TEST(Phrases, LinesJoinIntoRanges) { EXPECT_EQ(lineList({9, 4, 5, 5, 6}), "lines 4-6 and 9"); }

TEST(SourceLines, FollowTheCompilersNumbering) {
  EXPECT_THAT(splitLines("\xEF\xBB\xBFx\r\n\ny\rz"), ElementsAre("x", "", "y", "z"));
}

TEST(Blockers, EachObstacleHasItsOwnWordsAndVerdict) {
  for (int number = 0; number <= static_cast<int>(ObstacleKind::OutsideFocus); ++number) {
    const auto kind = static_cast<ObstacleKind>(number);
    const auto blockers =
        blockersOf({.obstacles = {{kind, "x", {"a.c", 2}}, {kind, "x", {"a.c", 1}}}});
    ASSERT_EQ(blockers.size(), 1);
    EXPECT_EQ(blockers[0].places.size(), 2);
    EXPECT_EQ(blockers[0].cause->verdict,
              kind < ObstacleKind::UnknownCall ? Verdict::Sequential : Verdict::Unknown);
  }
}

TEST(Blockers, TheCauseOfTheVerdictComesFirst) {
  const LoopFinding loop{.verdict = Verdict::Unknown,
                         .dependences = {{DependenceKind::War, "a"}},
                         .obstacles = {{ObstacleKind::UnknownCall, "f"}}};
  EXPECT_EQ(blockersOf(loop).front().label, "calls `f`");
  EXPECT_EQ(explain({}, loop).reason, "The effects of `f` are not known.");
}

TEST(Diagnostic, QuotesBothEndsOfADependence) {
  EXPECT_THAT(explained(samples::typical(), 2),
              HasSubstr("src/table.h:4: note: RAW: `table` is written here\n"
                        "      4 |   table[cell] = mix(old, i);\n"
                        "src/table.h:3: note: and read here by a later iteration, in 30% of "
                        "iterations, at distance 1 to over 65,536\n"
                        "      3 |   int old = table[cell];\n"));
}

TEST(Diagnostic, OnlyUnprovedPromisesAreHedged) {
  const Findings findings = samples::typical();
  EXPECT_THAT(explained(findings, 0),
              AllOf(HasSubstr("holds for the profiled inputs"), HasSubstr("line 10 never ran")));
  EXPECT_THAT(explained(findings, 1), Not(HasSubstr("profiled inputs")));
}

TEST(Diagnostic, SaysWhyALoopIsNotProvedAndWhatItGains) {
  EXPECT_THAT(explained(samples::typical(), 0),
              AllOf(HasSubstr("No proof covers it, because it calls `force` (src/sim.c:8:9)"),
                    HasSubstr("15× as fast on 16 cores. That saves 38%")));
}

TEST(Diagnostic, SaysWhatToSpeculateOnAndWhatTheModelSaw) {
  EXPECT_THAT(explained(samples::typical(), 2),
              AllOf(HasSubstr("Speculate on `table`"), HasSubstr("4,096 iterations in 8 windows"),
                    HasSubstr("assumes 2 dependences, of which the run had 1"),
                    HasSubstr("the compiler's gives 1.00×, and only the real ones 2.0×")));
}

TEST(Diagnostic, NamesTheRunThatDisagrees) {
  EXPECT_THAT(explained(samples::typical(), 3), HasSubstr("run 1 (small) gives `parallel`"));
}

TEST(Diagnostic, GivesANearMissItsRemediesAndItsPipeline) {
  EXPECT_THAT(explained(samples::typical(), 4),
              AllOf(HasSubstr("The `world` (1 variable): cut the work"), HasSubstr("`rand_r`"),
                    HasSubstr("Make line 23 a stage (70% of the loop's work), on as many")));
}

TEST(Diagnostic, TasksComeAfterTheirRenamingsAndPrivates) {
  const Findings findings = samples::typical();
  EXPECT_THAT(renderRegion(findings, findings.regions[0], {}),
              HasSubstr("  do: Let `step` at line 29 write to a copy of `table`, since `step` at "
                        "line 28 still reads it (WAR).\n"
                        "  do: Give each task its own `k`.\n"
                        "  do: Run `step` at line 28 and `step` at line 29 side by side"));
}

TEST(Advice, GroupsThatShareARemedyShareItsSentence) {
  const auto remedies = remediesFor({.groups = {{"a", false, {"a"}, Remedy::Privatise},
                                                {"f", false, {"f"}, Remedy::ReadAhead},
                                                {"b", false, {"b"}, Remedy::Privatise}}});
  ASSERT_EQ(remedies.size(), 2);
  EXPECT_EQ(remedies[0].label, "`a` and `b`");
}

TEST(Advice, APipelineThatGainsNothingIsNone) {
  Findings findings = samples::typical();
  findings.regions[1].pipeline->speedUp = 1;
  EXPECT_THAT(explained(findings, 4), Not(HasSubstr("pipeline")));
}

TEST(Advice, CalleesLoseTheirScopesAndTemplateArguments) {
  EXPECT_EQ(unitTitle({UnitKind::Call, {}, "ns::Grid<std::pair<int, int>>::blur<4>"}), "blur()");
  EXPECT_EQ(unitName({UnitKind::Call, {3}, "ns::operator<<"}), "`operator<<` at line 3");
}

TEST(Diagnostic, SaysThatASourceHasChanged) {
  EXPECT_THAT(explained(samples::typical(), 5), HasSubstr("src/main.c has changed or gone"));
}

TEST(Diagnostic, CaretFollowsTabs) {
  EXPECT_THAT(explained(samples::awkward(), 0), HasSubstr("      3 |         for (;;)\n"
                                                          "        |         ^\n"));
}

TEST(Text, UsersEscapeCodesNeverReachTheTerminal) {
  const Findings findings = samples::awkward();
  EXPECT_THAT(renderSummary(findings, {}) + renderText(findings, {}) + explained(findings, 0),
              AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\xff"))));
  EXPECT_THAT(renderText(findings, {.colour = true}),
              AllOf(HasSubstr("\x1b[1m"), Not(HasSubstr("\x1b[31m"))));
}

TEST(Summary, FitsOneScreenAndKeepsTheHottestBlockedLoop) {
  Findings findings = samples::large();
  findings.runs.front().complete = false;
  const std::string summary = renderSummary(findings, {});
  EXPECT_LE(std::ranges::count(summary, '\n'), 22);
  EXPECT_THAT(summary, AllOf(HasSubstr("incomplete"), HasSubstr("90%  large.c:1:3"),
                             HasSubstr("and 37 more")));
}

TEST(Summary, LeadsWithTheRankingAndLeavesOutAlternatives) {
  const std::string summary = renderSummary(samples::typical(), {});
  EXPECT_LE(std::ranges::count(summary, '\n'), 22);
  EXPECT_THAT(summary, AllOf(HasSubstr("cores:\n     38%  src/sim.c:7:3 in step: parallel"),
                             HasSubstr("12× by tls"), HasSubstr("blocked by: the `world`"),
                             HasSubstr("spared 12%"), Not(HasSubstr("in frame"))));
}

TEST(Summary, IdleParallelLoopsLeaveTheRoomToHeavyOnes) {
  Findings findings = samples::large();
  for (LoopFinding& loop : findings.loops)
    if (runsInParallel(loop.verdict)) loop.coverage = 1e-6;
  EXPECT_THAT(renderSummary(findings, {}),
              AllOf(HasSubstr("work (1 of 240)"), HasSubstr("(5 of 300)")));
}

TEST(Summary, NeverShowsAPragmaWithoutItsConditions) {
  EXPECT_THAT(renderSummary(samples::typical(), {}),
              AllOf(HasSubstr("// after 1 rewrite"), HasSubstr("// line 10 never ran"),
                    HasSubstr("holds for the profiled inputs")));
}

TEST(Summary, SaysWhatToTryWhenNoLoopRan) {
  EXPECT_THAT(renderSummary({.runs = {{{"./a"}, true}}}, {}), HasSubstr("dp-hybrid build"));
}

} // namespace
} // namespace dp
