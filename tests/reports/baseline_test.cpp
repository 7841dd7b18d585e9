#include "model/error.h"
#include "reports/baseline.h"
#include "reports/json.h"

#include <gmock/gmock.h>

namespace dp {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

struct OneLineLoop {
  std::string text;
  Verdict verdict = Verdict::Parallel;
  std::string function = "f";
};

const OneLineLoop kScale{"for (i = 0; i < n; i++) a[i] = b[i] * scale;"};
const OneLineLoop kClear{"for (i = 0; i < n; i++) c[i] = 0;"};
const OneLineLoop kScan{"for (i = 0; i < n; i++) s[i + 1] += s[i];", Verdict::Sequential};
const OneLineLoop kBroken{"for (i = 0; i < n; i++) a[i] = a[i - 1] + b[i] * scale;",
                          Verdict::Sequential};

Findings programOf(const std::vector<OneLineLoop>& loops, std::uint32_t linesBefore = 0,
                   const std::string& file = "a.c") {
  Findings findings;
  std::string source(linesBefore, '\n');
  for (const auto& [text, verdict, function] : loops) {
    source += text + "\n";
    ++linesBefore;
    findings.loops.push_back({{file, linesBefore, 1}, linesBefore, function, verdict});
  }
  findings.sources[file] = source;
  return findings;
}

BaselineCheck compared(const Findings& before, const Findings& now) {
  return checkAgainst(renderJson(before), "base.json", now, {});
}

TEST(Baseline, LoopsMayMoveSwapAndGainNeighbours) {
  const auto check =
      compared(programOf({kScale, kScan, kClear}), programOf({kScan, kBroken, kClear, kScale}, 9));
  EXPECT_TRUE(check.passed);
  EXPECT_EQ(check.text,
            "Of the 2 parallel loops in base.json: 2 still parallel, 0 no longer, 0 not found.\n");
}

TEST(Baseline, AnEditedLoopIsNotMistakenForANewOneInItsPlace) {
  const auto check = compared(programOf({kScale}), programOf({kClear, kBroken}));
  EXPECT_FALSE(check.passed);
  EXPECT_THAT(check.text, HasSubstr("a.c:2:1: error: this loop was parallel in the baseline, at "
                                    "a.c:1:1, and is now sequential"));
}

TEST(Baseline, FollowsALoopToAnotherFunctionOrFile) {
  const OneLineLoop moved{"for(i=0;i<n;i++) { a[i]=b[i]*scale; /* why */ }", Verdict::Unknown, "g"};
  EXPECT_FALSE(compared(programOf({kScale}), programOf({moved})).passed);
  EXPECT_FALSE(compared(programOf({kScale}), programOf({moved}, 3, "b.c")).passed);
}

TEST(Baseline, TwinsArePairedInOrder) {
  const OneLineLoop twin{kScale.text, Verdict::Sequential};
  EXPECT_TRUE(compared(programOf({twin, kScale}), programOf({twin, kScale}, 1)).passed);
  EXPECT_FALSE(compared(programOf({twin, kScale}), programOf({twin, twin}, 1)).passed);
}

TEST(Baseline, ALoopThatIsGoneOnlyWarns) {
  const auto check = compared(programOf({kScale, kScan}), programOf({kScan}));
  EXPECT_TRUE(check.passed);
  EXPECT_THAT(check.text,
              HasSubstr("a.c:1:1: warning: the baseline's parallel loop in `f` is gone"));
}

TEST(Baseline, WithoutSourcesTheOrderDecides) {
  Findings now = programOf({kScan, kBroken}, 5);
  now.sources["a.c"].reset();
  EXPECT_THAT(compared(programOf({kScan, kScale}), now).text, HasSubstr("a.c:7:1: error"));
}

TEST(Baseline, RefusesWhatIsNoReport) {
  for (const char* text :
       {"", "[]", R"({"format": 1, "loops": {}})", R"({"format": 1, "loops": [{}]})"})
    EXPECT_THAT([&] { checkAgainst(text, "b.json", {}, {}); },
                ThrowsMessage<Error>(HasSubstr("b.json is not a JSON report")));
  EXPECT_THAT([] { checkAgainst(R"({"format": 2})", "b.json", {}, {}); },
              ThrowsMessage<Error>(HasSubstr("has format 2")));
}

} // namespace
} // namespace dp
