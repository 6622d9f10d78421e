#include <gtest/gtest.h>

#include "verdict/judge/judge.h"

namespace pmucheck {
namespace {

using enum Status;

Result made(Status status, const std::string& shape = "", const std::string& id = "a.b") {
  return {.id = id, .status = status, .reason = "why", .shape = shape};
}

/// The result, under a baseline, of findings that alone give `now`.
Result against(const Result& old, const Result& now, const std::string& second_shape = "") {
  Judge judge;
  ExaminedCase examined{{now.id}};
  if (now.status == kXfail) judge.known_issues = {{.cases = {"*"}, .shape = now.shape}};
  if (now.unjudged) judge.required = {"*"};
  if (now.status == kError) examined.trouble = undecided("why", "");
  if (now.status == kSkip || now.unjudged) examined.obstacle = undecided("why", "");
  if (now.status == kPass) examined.trials = {holds("why", {})};
  for (const std::string& shape : {now.shape, second_shape}) {
    if (!shape.empty()) examined.trials.push_back(violated(shape, "why", {}));
  }
  EXPECT_EQ(judge.decide(examined).status, now.status);
  const Baseline baseline(Report{.results = {old}});
  return judge.decide(examined, &baseline);
}

TEST(Baseline, ExcusesAnOldFaultOfTheSameShape) {
  for (const Status old : {kFail, kXfail}) {
    const Result result = against(made(old, "short"), made(kFail, "short"));
    EXPECT_EQ(result.status, kXfail);
    EXPECT_EQ(result.reason, "an old fault, as in the baseline: why");
  }
}

TEST(Baseline, FailsWhatGotWorseThoughItIsAKnownIssue) {
  EXPECT_EQ(against(made(kPass), made(kXfail, "short")).status, kFail);
  EXPECT_EQ(against(made(kFail, "short"), made(kXfail, "excess")).status, kFail);
}

TEST(Baseline, DoesNotExcuseASecondShapeInALaterTrial) {
  EXPECT_EQ(against(made(kFail, "short"), made(kFail, "short"), "excess").status, kFail);
}

TEST(Baseline, FailsLostCoverageWithoutCallingItJudged) {
  for (const Result& old : {made(kPass), made(kFail, "short"), made(kPass, "", "a.b.cpu_atom")}) {
    const Result result = against(old, made(kSkip));
    EXPECT_EQ(result.status, kFail);
    EXPECT_FALSE(was_judged(&result));
  }
}

TEST(Baseline, ExcusesNothingThatItDidNotJudge) {
  const Result required = {.id = "a.b", .status = kFail, .unjudged = true};
  EXPECT_EQ(against(made(kSkip), made(kFail, "short")).status, kFail);
  EXPECT_EQ(against(made(kFail, "short", "other"), made(kFail, "short")).status, kFail);
  EXPECT_EQ(against(required, required).status, kFail);
  EXPECT_EQ(against(made(kFail, "short"), required).status, kFail);
}

TEST(Baseline, LeavesTheRestAlone) {
  EXPECT_EQ(against(made(kFail, "short"), made(kPass)).status, kPass);
  EXPECT_EQ(against(made(kFail, "short"), made(kError)).status, kError);
  EXPECT_EQ(against(made(kSkip), made(kSkip)).status, kSkip);
  EXPECT_EQ(against(made(kXfail, "short"), made(kXfail, "short")).reason, "why");
}

}  // namespace
}  // namespace pmucheck
