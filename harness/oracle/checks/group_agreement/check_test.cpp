// group-agreement, on synthetic evidence.

#include <gtest/gtest.h>

#include "oracle/checks/testing.h"

namespace pmucheck {
namespace {

TEST(GroupAgreement, TellsAMemberThatRunsWhileItsLeaderIsThrottled) {
  Synthetic made(synthetic_event(Kind::kHardware), 100'000);
  made.add_member();
  made.sample(1).counts = {{100'000}, {100'000}};
  made.throttled(1, 9);
  made.sample(10).counts = {{200'000}, {1'000'000}};
  EXPECT_EQ(found("group-agreement", made).shape, "member-runs-while-throttled");
}

TEST(GroupAgreement, TheSampleThatFollowsAThrottleRecordIsPartOfThatThrottle) {
  Synthetic made(synthetic_event(Kind::kHardware), 100'000);
  made.add_member();
  made.add(Throttle{Synthetic::at(1), true});
  made.sample(2).counts = {{100'000}, {120'000}};
  made.add(Throttle{Synthetic::at(9), false});
  made.sample(10).counts = {{200'000}, {1'000'000}};
  EXPECT_EQ(found("group-agreement", made).shape, "member-runs-while-throttled");
  made.sample(11).counts = {{300'000}, {1'120'000}};
  EXPECT_EQ(found("group-agreement", made).shape, "samples-differ");
}

TEST(GroupAgreement, AThrottleTooBriefToShowARunningMemberProvesNothing) {
  const auto throttled_for = [](uint64_t stopped) {
    Synthetic made(synthetic_event(Kind::kHardware), 50'000);
    made.add_member();
    made.run().expects_throttling = true;
    uint64_t time = 0;
    for (uint64_t count = 50'000; count <= 5'000'000; count += 50'000) {
      made.sample(time += 50'000).counts = {{count}, {count}};
      if (count % 500'000 != 0) continue;
      made.throttled(time, time + stopped);
      time += stopped;
    }
    made.work(0, time, 5'000'000);
    return found("group-agreement", made, {{"sample_slack", 10'000}}).outcome;
  };
  EXPECT_EQ(throttled_for(10'000), Outcome::kUndecided);
  EXPECT_EQ(throttled_for(11'000), Outcome::kHolds);
}

TEST(GroupAgreement, TwoDeadCountsDoNotAgree) {
  Synthetic made(synthetic_event(Kind::kHardware), 1000);
  made.add_member();
  for (uint64_t time = 1; time < 100; ++time) made.sample(time).counts = {{0}, {0}};
  EXPECT_EQ(found("group-agreement", made).shape, "counts-stuck");
}

/// Two clocks over 200 samples of 1 ms, of which the member gains `gain(i)` ns in sample i.
struct TwoClocks {
  std::function<int64_t(uint64_t)> gain;
  uint64_t switches = 0;
  uint64_t stalled = 0;  // ns for which the workload did not see itself run
  uint64_t clock = abi::software::kCpuClock;
  bool totals_meet = false;
  uint64_t throttle_each = 0;  // so many samples

  [[nodiscard]] Outcome outcome() const { return finding().outcome; }
  [[nodiscard]] Finding finding() const {
    Event event = synthetic_event(Kind::kClock);
    event.attr.config = clock;
    Synthetic made(event, 1'000'000);
    made.add_member();
    uint64_t member = 0;
    Mark& mark = made.steady(200, 1'000'000, [&](uint64_t i, uint64_t time) {
      member += static_cast<uint64_t>(1'000'000 + gain(i));
      if (throttle_each > 0 && i % throttle_each == 0) made.throttled(time - 2, time - 1);
      made.sample(time).counts = {{time}, {member}};
    });
    if (!totals_meet) mark.readings[1].value = member;
    mark.work->preemptions = switches;
    mark.work->turn_time.back() -= stalled;
    return found("group-agreement", made,
                 {{"sample_slack", 50'000},
                  {"sample_tolerance", 0},
                  {"total_tolerance", 0.005},
                  {"stalled_share", 0.05},
                  {"longest_stall", 50e6}});
  }
};

TEST(GroupAgreement, EachContextSwitchMayPartTwoCpuClocksByTheSlack) {
  const auto gain = [](uint64_t i) { return i % 10 == 0 ? -65'000 : 0; };
  EXPECT_EQ((TwoClocks{gain, 20}.outcome()), Outcome::kHolds);
  EXPECT_EQ((TwoClocks{gain, 2}.outcome()), Outcome::kViolated);
}

TEST(GroupAgreement, AContextSwitchDoesNotPartTwoTaskClocks) {
  const auto gain = [](uint64_t i) { return i % 10 == 0 ? -65'000 : 0; };
  EXPECT_EQ((TwoClocks{gain, 20, 0, abi::software::kTaskClock}.outcome()), Outcome::kViolated);
}

TEST(GroupAgreement, ContextSwitchesDoNotHideAClockThatRunsAtAnotherSpeed) {
  for (const int64_t each : {-500'000, -80'000, 80'000, 1'000'000}) {
    EXPECT_EQ((TwoClocks{[&](uint64_t) { return each; }, 220}.outcome()), Outcome::kViolated);
  }
}

TEST(GroupAgreement, TooManyContextSwitchesLeaveTooLittleToJudge) {
  EXPECT_EQ((TwoClocks{[](uint64_t) { return -100'000; }, 800}.outcome()), Outcome::kUndecided);
}

TEST(GroupAgreement, AStallExcusesOnlyTheTimeThatTheWorkloadMissed) {
  const auto jump = [](int64_t by) { return [by](uint64_t i) { return i == 7 ? by : 0; }; };
  EXPECT_EQ((TwoClocks{jump(8'000'000), 0, 9'000'000}.outcome()), Outcome::kHolds);
  EXPECT_EQ((TwoClocks{jump(8'000'000), 0, 1'000'000}.outcome()), Outcome::kViolated);
  EXPECT_EQ((TwoClocks{jump(40'000'000), 0, 45'000'000}.outcome()), Outcome::kUndecided);
  const auto often = [](uint64_t i) { return i % 40 == 0 ? 2'000'000 : 0; };
  EXPECT_EQ((TwoClocks{often, 0, 3'000'000}.outcome()), Outcome::kViolated);
}

TEST(GroupAgreement, TheRatioAndTheDistanceAgreeAfterAStall) {
  const TwoClocks clocks{[](uint64_t i) { return i == 7 ? 8'000'000 : 0; }, 0, 9'000'000};
  EXPECT_THAT(clocks.finding().reason,
              testing::HasSubstr("1.0400 times the leader's 200,000,000 (8,000,000 apart"));
}

TEST(GroupAgreement, AStallMayPartTwoClocksAtAFewThrottlesButNotAtMost) {
  const auto parted_at = [](uint64_t throttles) {
    TwoClocks clocks{[=](uint64_t i) { return i % 20 == 0 && i / 20 < throttles ? 400'000 : 0; }};
    clocks.stalled = 5'000'000;
    clocks.throttle_each = 20;
    return clocks.outcome();
  };
  EXPECT_EQ(parted_at(1), Outcome::kHolds);
  EXPECT_EQ(parted_at(5), Outcome::kViolated);
}

TEST(GroupAgreement, AStallBetweenTheLastReadsNeedNotShowInTheTotals) {
  const TwoClocks clocks{.gain = [](uint64_t i) { return i == 199 ? 4'000'000 : 0; },
                         .stalled = 5'000'000,
                         .totals_meet = true};
  EXPECT_EQ(clocks.outcome(), Outcome::kHolds);
}

TEST(GroupAgreement, ALongStallDoesNotUseUpTheSwitchesThatExplainSmallGaps) {
  const auto gain = [](uint64_t i) { return i == 1 ? 900'000 : (i % 10 == 0 ? -65'000 : 0); };
  EXPECT_EQ((TwoClocks{gain, 20, 1'000'000}.outcome()), Outcome::kHolds);
}

}  // namespace
}  // namespace pmucheck
