// continuity, on synthetic evidence.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "oracle/checks/testing.h"

namespace pmucheck {
namespace {

TEST(Continuity, LossInOneStepDoesNotExcuseAnother) {
  Synthetic made(synthetic_event(Kind::kSoftware), 1000);
  made.steady(100, 1000,
              [&](uint64_t i, uint64_t time) {
                if (i == 0) made.sample(time);
              })
      .readings[0]
      .lost = 99;
  made.steady(50, 1000, [](uint64_t, uint64_t) {}).readings[0].lost = 99;
  EXPECT_EQ(found("continuity", made).shape, "step-silent");
}

TEST(Continuity, AReferenceThatStandsStillInOneStepIsASign) {
  Synthetic made(synthetic_event(Kind::kSoftware), 10);
  made.steady(100, 10, [&](uint64_t, uint64_t time) { made.sample(time); }).reference->value = 0;
  made.steady(100, 10, [&](uint64_t, uint64_t time) { made.sample(time); }).reference->value = 1000;
  EXPECT_EQ(found("continuity", made).violations.at(0).signs, Strings{"nothing-counted"});
}

TEST(Continuity, NamesASilentCpu) {
  Synthetic made(synthetic_event(Kind::kHardware), 1000);
  for (uint64_t cpu = 0; cpu < 256; ++cpu) {
    made.act(op::Migrate{}, cpu);
    made.steady(20, 1000, [&](uint64_t, uint64_t time) {
      if (cpu != 17 && cpu != 200) made.sample(time);
    });
  }
  const Finding finding = found("continuity", made);
  EXPECT_EQ(finding.shape, "step-silent");
  EXPECT_THAT(finding.reason, testing::HasSubstr("silent CPUs: [17,200]"));
}

TEST(Continuity, ADisabledEventMayNotSample) {
  Synthetic made(synthetic_event(Kind::kSoftware), 1000);
  made.act(op::Disable{});
  made.steady(20, 1000, [&](uint64_t, uint64_t time) { made.sample(time); });
  EXPECT_EQ(found("continuity", made).shape, "samples-while-disabled");
}

/// Steps of 1000 periods that keep `kept` samples each, with a throttle in step `throttled`.
Synthetic steps_keeping(Kind kind, const std::vector<uint64_t>& kept, size_t throttled) {
  Synthetic made(synthetic_event(kind), 10'000);
  made.run().tick = 0;
  for (size_t step = 0; step < kept.size(); ++step) {
    made.steady(1000, 10'000, [&](uint64_t i, uint64_t time) {
      if (step == throttled && i == 0) made.throttled(time, time + 1);
      if (i < kept[step]) made.sample(time);
    });
  }
  return made;
}

TEST(Continuity, AThrottleOfUnknownCostExcusesOnlyAShortfallThatFollowsIt) {
  const auto judge = [](const std::vector<uint64_t>& kept, size_t throttled, const char* cost) {
    return found("continuity", steps_keeping(Kind::kHardware, kept, throttled), {},
                 {{"throttle_cost", cost}});
  };
  EXPECT_EQ(judge({900, 900}, 0, "counted").shape, "step-short");
  EXPECT_EQ(judge({900, 900}, 0, "unknown").outcome, Outcome::kUndecided);
  EXPECT_EQ(judge({1000, 1000}, 0, "unknown").outcome, Outcome::kHolds);
  EXPECT_EQ(judge({900, 1000}, 1, "unknown").shape, "step-short");
  EXPECT_EQ(judge({900, 0}, 0, "unknown").shape, "step-silent");
}

TEST(Continuity, AStepBeforeAThrottleIsHeldAgainstTheReference) {
  Synthetic made = steps_keeping(Kind::kHardware, {1000, 500}, 1);
  for (Mark& mark : made.run().marks) mark.readings[0].value += 130'000;
  EXPECT_EQ(found("continuity", made, {}, {{"throttle_cost", "unknown"}}).outcome,
            Outcome::kUndecided);
}

TEST(Continuity, AThrottleExcusesAClockOnlyForItsOwnTime) {
  const auto judge = [](const std::vector<uint64_t>& kept, size_t throttled) {
    return found("continuity", steps_keeping(Kind::kClock, kept, throttled));
  };
  EXPECT_EQ(judge({1000, 500}, 1).shape, "step-short");
  EXPECT_EQ(judge({1000, 999}, 1).outcome, Outcome::kHolds);
  EXPECT_EQ(judge({500, 1000}, 1).shape, "step-short");
}

TEST(Continuity, AShortTimeInTheKernelExcusesAGapOnlyIfTheKernelIsNotSampled) {
  const auto with_gap = [](uint64_t flags) {
    constexpr uint64_t kPeriod = 982'000;
    Event event = synthetic_event(Kind::kClock);
    event.attr.flags = flags;
    Synthetic made(event, kPeriod);
    std::vector<uint64_t>& turns = made.steady(2000, kPeriod,
                                               [&](uint64_t i, uint64_t time) {
                                                 if (i < 100 || i > 110)
                                                   made.sample(time).counts = {{time}};
                                               })
                                       .work->turn_time;
    turns.back() -= 20 * kPeriod;
    turns.resize(15);
    turns.back() = 20 * kPeriod;  // in turns of about 16 us
    return found("continuity", made, {{"largest_gap", 4}});
  };
  EXPECT_EQ(with_gap(abi::flag::kExcludeKernel).outcome, Outcome::kHolds);
  EXPECT_EQ(with_gap(0).shape, "gap");
}

TEST(Continuity, AnEventThatAnExecRemovesMayNotSampleAfterIt) {
  const auto shape = [](uint64_t renamed_at) {
    Synthetic made(synthetic_event(Kind::kSoftware), 1000, abi::flag::kRemoveOnExec);
    made.steady(50, 1000, [&](uint64_t, uint64_t time) { made.sample(time); });
    made.steady(20, 1000,
                [&](uint64_t i, uint64_t time) {
                  if (i == renamed_at) made.add(Comm{Synthetic::at(time)});
                  made.sample(time);
                })
        .operation = op::Exec{};
    return found("continuity", made).shape;
  };
  EXPECT_EQ(shape(20), "");
  EXPECT_EQ(shape(2), "samples-while-disabled");
}

}  // namespace
}  // namespace pmucheck
