#include "reports/suggestion.h"

#include <gmock/gmock.h>

namespace dp {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class SuggestionTest : public testing::Test {
protected:
  Suggestion suggestion() const { return suggest(loop).value_or(Suggestion{}); }

  LoopFinding loop{.where = {"a.c", 10},
                   .verdict = Verdict::Parallel,
                   .canonical = true,
                   .inductions = {{.variable = "i", .step = "1", .controlsLoop = true}}};
};

TEST_F(SuggestionTest, PlainLoopNeedsNoClause) {
  EXPECT_EQ(suggestion().pragma, "#pragma omp parallel for");
  EXPECT_THAT(suggestion().rewrites, IsEmpty());
}

TEST_F(SuggestionTest, RejectedLoopsGetNone) {
  for (const Verdict verdict : {Verdict::Sequential, Verdict::Unknown, Verdict::NeedsRenaming}) {
    loop.verdict = verdict;
    EXPECT_FALSE(suggest(loop));
  }
}

TEST_F(SuggestionTest, GroupsVariablesByClauseAndOperator) {
  loop.privates = {{"t", Clause::Private},
                   {"x", Clause::FirstPrivate},
                   {"x", Clause::LastPrivate},
                   {"j", Clause::Private}};
  loop.reductions = {{"top", Operator::Max}, {"a", Operator::Add}, {"b", Operator::Add}};
  EXPECT_EQ(suggestion().pragma, "#pragma omp parallel for private(j, t) firstprivate(x) "
                                 "lastprivate(x) reduction(+:a, b) reduction(max:top)");
}

TEST_F(SuggestionTest, CounterReadAfterwardsIsLastPrivateAndOthersAreLinear) {
  loop.inductions = {{"p", "-2", false, true}, {"i", "1", true, true}};
  EXPECT_EQ(suggestion().pragma, "#pragma omp parallel for lastprivate(i) linear(p:-2L)");
}

TEST_F(SuggestionTest, VariableStepNeedsARewrite) {
  loop.inductions.push_back({"k", "", false, true});
  EXPECT_EQ(suggestion().pragma, "#pragma omp parallel for");
  EXPECT_THAT(suggestion().rewrites,
              ElementsAre(AllOf(HasSubstr("`k`"), HasSubstr("final value"))));
}

TEST_F(SuggestionTest, OnlyOneVariableOfTheConditionBecomesTheCounter) {
  loop.canonical = false;
  loop.inductions.push_back({"j", "-1", true, false});
  EXPECT_EQ(suggestion().pragma, "#pragma omp parallel for linear(j:-1L)");
  EXPECT_THAT(suggestion().rewrites, ElementsAre(HasSubstr("counted `for` over `i`")));
}

TEST_F(SuggestionTest, FieldsAreReducedInDistinctLocals) {
  loop.reductions = {{"s->n", Operator::Add, ReductionForm::Local, {{"a.c", 11}}},
                     {"s.n", Operator::Add, ReductionForm::Local}};
  EXPECT_EQ(suggestion().pragma, "#pragma omp parallel for reduction(+:s_n_local, s_n_local2)");
  EXPECT_THAT(suggestion().rewrites,
              ElementsAre(HasSubstr("at line 11"), HasSubstr("`s_n_local2`")));
}

TEST_F(SuggestionTest, UpdatesOutOfReachAreAtomicOrCritical) {
  loop.reductions = {{"bins", Operator::Add, ReductionForm::Atomic, {{"a.c", 12}, {"b.h", 3, 7}}},
                     {"low", Operator::Min, ReductionForm::Atomic},
                     {"all", Operator::And, ReductionForm::Atomic}};
  EXPECT_EQ(suggestion().pragma, "#pragma omp parallel for");
  EXPECT_THAT(suggestion().rewrites,
              ElementsAre(AllOf(HasSubstr("omp atomic"), HasSubstr("line 12 and b.h:3")),
                          HasSubstr("omp critical"), HasSubstr("omp critical")));
}

} // namespace
} // namespace dp
