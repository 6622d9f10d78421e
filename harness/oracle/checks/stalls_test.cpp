// Clocks that sample one mode, on synthetic evidence.

#include <gtest/gtest.h>

#include "oracle/checks/testing.h"

namespace pmucheck {
namespace {

/// A user-mode clock of which the workload saw 3% go to interrupts.
struct UserClock {
  uint64_t period;
  uint64_t tick;
  uint64_t every;  // one sample in this many is missing
  uint64_t flags = abi::flag::kExcludeKernel;
  bool watched = true;
  uint64_t length = 60'000'000;

  [[nodiscard]] Synthetic made() const {
    Event event = synthetic_event(Kind::kClock);
    event.attr.flags = flags;
    const bool by_frequency = (flags & abi::flag::kFreq) != 0;
    Synthetic made(event, by_frequency ? 1'000'000'000 / period : period);
    made.run().tick = tick;
    uint64_t samples = 0;
    Mark& mark = made.steady(length / period, period, [&](uint64_t i, uint64_t time) {
      if (i % every == 0) return;
      made.sample(time);
      ++samples;
    });
    mark.work->turn_time.back() -= length * 3 / 100;
    if (!watched) mark.work->turn_time.clear();
    made.act(op::End{}, samples);
    return made;
  }
  [[nodiscard]] Finding under(const char* check) const {
    return found(check, made(), {{"slack", 2}, {"largest_gap", 4}});
  }
};

bool blames_the_tick(const Finding& finding) {
  return finding.outcome == Outcome::kUndecided &&
         finding.reason.starts_with("the timer may be phase-locked");
}

class CountsOverflows : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, CountsOverflows,
                         testing::Values("sample-count", "continuity", "signal-count",
                                         "loss-accounting"));

TEST_P(CountsOverflows, ATimerPhaseLockedToTheTickIsNotJudged) {
  for (const UserClock& clock :
       {UserClock{2'000'000, 4'000'000, 2}, {1'000'000, 4'000'000, 4}, {1'000'000, 1'000'000, 1}}) {
    const Finding finding = clock.under(GetParam());
    EXPECT_TRUE(blames_the_tick(finding)) << finding.reason;
  }
}

TEST_P(CountsOverflows, APhaseLockExcusesOnlyTheExpiriesThatMeetTheTick) {
  EXPECT_EQ((UserClock{1'000'000, 4'000'000, 2}.under(GetParam()).outcome), Outcome::kViolated);
  EXPECT_EQ((UserClock{2'000'000, 4'000'000, 2, 0}.under(GetParam()).outcome), Outcome::kViolated);
}

TEST_P(CountsOverflows, APeriodThatIsNotRoundIsJudgedAtEveryHz) {
  for (const uint64_t tick : {1'000'000, 3'333'333, 4'000'000, 10'000'000}) {
    EXPECT_EQ((UserClock{982'000, tick, 4}.under(GetParam()).outcome), Outcome::kViolated) << tick;
    EXPECT_EQ((UserClock{982'000, tick, 1}.under(GetParam()).outcome), Outcome::kViolated) << tick;
  }
}

TEST(PhaseLock, AGapAsLongAsTheTimerCanExpireInTheTickHandlerIsNotJudged) {
  const auto with_gap = [](uint64_t period) {
    Synthetic made(synthetic_event(Kind::kClock), period);
    made.run().tick = 1'000'000;
    const Mark& mark = made.steady(2000, period, [&](uint64_t i, uint64_t time) {
      if (i < 100 || i > 115) made.sample(time).counts = {{time}};
    });
    made.run().marks.back().work->turn_time.back() -= mark.work->cpu_time / 1000;
    return found("continuity", made, {{"largest_gap", 4}});
  };
  EXPECT_TRUE(blames_the_tick(with_gap(1'000'000)));
  EXPECT_EQ(with_gap(982'000).shape, "gap");
}

TEST(PhaseLock, ARateIsNotJudgedWhereTheTickCanMoveItsMedian) {
  const auto rate = [](uint64_t period, uint64_t tick, uint64_t every) {
    const uint64_t flags = abi::flag::kExcludeKernel | abi::flag::kFreq;
    return UserClock{period, tick, every, flags, true, 400'000'000}.under("frequency-rate");
  };
  EXPECT_TRUE(blames_the_tick(rate(2'000'000, 4'000'000, 2)));
  EXPECT_TRUE(blames_the_tick(rate(1'000'000, 1'000'000, 1)));
  EXPECT_EQ(rate(1'000'000, 4'000'000, 2).outcome, Outcome::kViolated);
  EXPECT_EQ(rate(982'318, 1'000'000, 2).outcome, Outcome::kViolated);
  EXPECT_EQ(rate(982'318, 1'000'000, 1).outcome, Outcome::kViolated);
}

TEST(OneMode, AShortfallIsNotJudgedWhereTheTimeInTheOtherModeIsUnknown) {
  const auto count = [](uint64_t flags, bool watched) {
    return UserClock{982'000, 0, 2, flags, watched}.under("sample-count").outcome;
  };
  EXPECT_EQ(count(abi::flag::kExcludeKernel, false), Outcome::kUndecided);
  EXPECT_EQ(count(abi::flag::kExcludeUser, true), Outcome::kUndecided);
  EXPECT_EQ(count(abi::flag::kExcludeKernel, true), Outcome::kViolated);
  EXPECT_EQ(count(0, false), Outcome::kViolated);
}

TEST(StolenTime, ExcusesOnlyWhatFitsInItAndOnlyWhereNoWorkloadWatched) {
  const auto outcome = [](uint64_t stolen, bool watched) {
    Synthetic made = UserClock{982'000, 0, 2, 0, watched}.made();
    made.run().stolen_at_most = stolen;
    return found("sample-count", made).outcome;
  };
  EXPECT_EQ(outcome(30'000'000, false), Outcome::kUndecided);
  EXPECT_EQ(outcome(10'000'000, false), Outcome::kViolated);
  EXPECT_EQ(outcome(30'000'000, true), Outcome::kViolated);
}

}  // namespace
}  // namespace pmucheck
