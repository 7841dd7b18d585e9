#include "patch/expected_output.h"

#include <gtest/gtest.h>

namespace dp::patch {
namespace {

bool accepts(const std::string& plain, const std::string& patched, double tolerance) {
  return !ExpectedOutput({{"stdout", plain}}).differenceIn({{"stdout", patched}}, tolerance);
}

TEST(ExpectedOutput, DecimalNumbersMayDifferOnlyWithATolerance) {
  EXPECT_TRUE(accepts("sum=1.0000001e+05,\n", "sum=1.0000002e+05,\n", 1e-6));
  EXPECT_FALSE(accepts("sum=1.0000001e+05,\n", "sum=1.0000002e+05,\n", 0));
  EXPECT_FALSE(accepts("1.00001000\n", "1.00002000\n", 1e-6));
  EXPECT_TRUE(accepts("residual  3.1e-15\n", "residual -1.2e-14\n", 1e-6));
}

TEST(ExpectedOutput, OnlyALongNumberMayRoundTheOtherWay) {
  EXPECT_TRUE(accepts("12.345\n", "12.346\n", 1e-6));
  EXPECT_FALSE(accepts("12.345\n", "12.347\n", 1e-6));
  EXPECT_FALSE(accepts("0.5\n", "0.6\n", 1e-6));
}

TEST(ExpectedOutput, AllElseIsExact) {
  EXPECT_FALSE(accepts("123456789012\n", "123456789013\n", 1e-6));
  EXPECT_FALSE(accepts("1.5\n", "nan\n", 1e-6));
  EXPECT_FALSE(accepts("a b\n", "a  b\n", 1e-6));
  EXPECT_FALSE(accepts("a\nb\n", "b\na\n", 1e-6));
  EXPECT_FALSE(accepts("a\n", "a\nb\n", 1e-6));
  EXPECT_FALSE(accepts({"\0 1.00000001", 12}, {"\0 1.00000002", 12}, 1e-6));
}

TEST(ExpectedOutput, JustTheWordsThatVaryAreSetAside) {
  ExpectedOutput expected({{"stdout", std::string("start\nsum 7 in  0.52s\n")}});
  expected.allowFor({{"stdout", "start\nsum 7 in 12.07s\n"}});
  EXPECT_FALSE(expected.differenceIn({{"stdout", "start\nsum 7 in  0.26s\n"}}, 0));
  EXPECT_EQ(expected.differenceIn({{"stdout", "start\nsum 8 in  0.52s\n"}}, 0),
            R"(line 2 of stdout is "sum 8 in  0.52s", not "sum 7 in  0.52s")");
  EXPECT_EQ(expected.setAside(),
            std::vector<std::string>{R"(words in line 2 of stdout, as in "sum 7 in  0.52s")"});
}

TEST(ExpectedOutput, FilesMustBeTheSameOnes) {
  const ExpectedOutput expected({{"a", std::string("1")}});
  EXPECT_EQ(expected.differenceIn({}, 0), "a is missing");
  EXPECT_EQ(expected.differenceIn({{"a", "1"}, {"b", ""}}, 0), "b is new");
}

} // namespace
} // namespace dp::patch
