// Hardware events that run on between the steps, or beside others. Each excuse is paired with the
// fault that it must not hide, and each sign with a fault that lacks it.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "oracle/checks/testing.h"

namespace pmucheck {
namespace {

constexpr uint64_t kRunningPeriod = 10'000;

Synthetic of_cycles(uint64_t flags = abi::flag::kExcludeKernel) {
  Event event = synthetic_event(Kind::kHardware);
  event.attr.flags = flags;
  return {event, kRunningPeriod};
}

/// A step of 1000 periods, with the samples from number `first` up to `last`.
Mark& step_with(Synthetic& made, uint64_t first, uint64_t last = 1000) {
  return made.steady(1000, kRunningPeriod, [&](uint64_t i, uint64_t time) {
    if (i >= first && i < last) made.sample(time);
  });
}

/// The shape, and then the sign if the violation has it.
std::string shape_with(const char* sign, const Finding& finding) {
  const bool has_it = !finding.violations.empty() && contains(finding.violations[0].signs, sign);
  return finding.shape + (has_it ? fmt::format(" {}", sign) : "");
}

TEST(RunningEvents, AThrottleExcusesItsOwnPartOfEachStep) {
  const auto shape = [](uint64_t before, uint64_t after) {
    Synthetic made = of_cycles();
    made.throttled(900 * kRunningPeriod, 1200 * kRunningPeriod);
    step_with(made, 0, 1000 - before).readings[0].value -= before * kRunningPeriod;
    step_with(made, after).readings[0].value -= (before + after) * kRunningPeriod;
    return found("continuity", made).shape;
  };
  EXPECT_EQ(shape(100, 200), "");
  EXPECT_EQ(shape(100, 300), "step-short");
  EXPECT_EQ(shape(300, 0), "step-short");
}

TEST(RunningEvents, ALeadersThrottleExcusesWhatItsMemberDidNotCount) {
  const auto judge = [](size_t leader, uint64_t missing) {
    Synthetic made = of_cycles();
    Event second = made.run().events[0];
    second.ids = {2};
    second.leader = leader;
    made.run().events.push_back(second);
    made.throttled(1, 200 * kRunningPeriod);
    Mark& mark = made.steady(1000, kRunningPeriod, [&](uint64_t i, uint64_t time) {
      if (i >= 200) made.sample(time);
      if (i >= missing) made.sample(time).sample.event = 1;
    });
    for (Reading& reading : mark.readings) reading.value -= 200 * kRunningPeriod;
    return shape_with("throttled-with-sibling", found("continuity", made));
  };
  EXPECT_EQ(judge(0, 200), "");
  EXPECT_EQ(judge(0, 300), "step-short throttled-with-sibling");
  EXPECT_EQ(judge(1, 200), "step-short");
}

TEST(RunningEvents, AReferenceThatThePrctlHasStoppedGivesWayToTheOwnCount) {
  const auto shape = [](uint64_t missing) {
    Synthetic made = of_cycles();
    made.act(op::ToggleOwned{false});
    made.act(op::Enable{});
    step_with(made, missing).reference->value = 0;
    return found("continuity", made).shape;
  };
  EXPECT_EQ(shape(0), "");
  EXPECT_EQ(shape(100), "step-short");
}

TEST(RunningEvents, ARefreshLimitsTheFirstEventsGroupAlone) {
  for (const size_t leader : {0, 1}) {
    Synthetic made = of_cycles();
    made.add_member();
    made.run().events[1].leader = leader;
    made.act(op::Refresh{5}).readings.resize(2);
    step_with(made, 0, 5);
    step_with(made, 0, 0);
    const Model model(made.run(), 1);
    EXPECT_EQ(model.steps()[1].in_force.overflows_left, leader == 0 ? 5 : 0);
    EXPECT_EQ(model.steps()[2].in_force.enabled, leader == 1);
  }
}

TEST(RunningEvents, AReferenceCountsOnForNoLongerThanTheStopTook) {
  const auto shape = [](uint64_t flags, uint64_t stop, uint64_t claimed, uint64_t missing) {
    Synthetic made = of_cycles(flags);
    made.run().self_monitoring = true;
    step_with(made, missing).reference->enabled += claimed * kRunningPeriod;
    made.act(op::End{}).end += stop * kRunningPeriod;
    return found("continuity", made).shape;
  };
  EXPECT_EQ(shape(0, 50, 50, 50), "");
  EXPECT_EQ(shape(0, 50, 50, 80), "step-short");
  EXPECT_EQ(shape(0, 0, 50, 50), "step-short");
  EXPECT_EQ(shape(0, 50, 0, 50), "step-short");
  EXPECT_EQ(shape(abi::flag::kExcludeKernel, 50, 50, 50), "step-short");
}

TEST(RunningEvents, OnlyASamplingFacilitysCountOfOneModeIsNotCompared) {
  const auto shape = [](uint64_t flags, uint64_t least_period) {
    Synthetic made = of_cycles(flags);
    made.run().least_period = least_period;
    made.add_member();
    made.work(0, 100'000'000, 100'000'000).readings[1].value = 90'000'000;
    return found("same-count", made).shape;
  };
  EXPECT_EQ(shape(abi::flag::kExcludeKernel, 1000), "");
  EXPECT_EQ(shape(0, 1000), "counts-differ");
  EXPECT_EQ(shape(abi::flag::kExcludeKernel, 0), "counts-differ");
}

TEST(RunningEvents, AStackMayBeEmptyAtATinyPeriodIfOthersAreNot) {
  const auto shape = [](uint64_t period, uint64_t empty) {
    Synthetic made(synthetic_event(Kind::kHardware), 4000, abi::flag::kFreq,
                   abi::sample::kBranchStack | abi::sample::kPeriod);
    made.steady(100, kRunningPeriod, [&](uint64_t i, uint64_t time) {
      Synthetic::Made& sample = made.sample(time);
      sample.sample.period = period;
      sample.branches.resize(i + empty < 100 ? 16 : 0, {1, 2});
    });
    return found("branch-empty", made).shape;
  };
  EXPECT_EQ(shape(10, 30), "");
  EXPECT_EQ(shape(5000, 30), "some-empty");
  EXPECT_EQ(shape(10, 100), "mostly-empty");
}

TEST(RunningEvents, OnlyANeighbourWithAnotherFilterIsASign) {
  const auto judge = [](uint64_t filter) {
    Synthetic made(synthetic_event(Kind::kHardware), kRunningPeriod, 0, abi::sample::kBranchStack);
    made.run().events[0].attr.branch_sample_type = abi::branch::kAny;
    made.act(op::OpenNeighbour{{{"branch_sample_type", filter}}});
    step_with(made, 0);
    return shape_with("other-filter-beside", found("branch-empty", made));
  };
  EXPECT_EQ(judge(abi::branch::kCond), "mostly-empty other-filter-beside");
  EXPECT_EQ(judge(abi::branch::kAny), "mostly-empty");
}

TEST(RunningEvents, ANeighbourThatHasGoneIsNoSign) {
  Synthetic made(synthetic_event(Kind::kHardware), kRunningPeriod, 0, abi::sample::kBranchStack);
  made.run().events[0].attr.branch_sample_type = abi::branch::kAny;
  made.act(op::OpenNeighbour{{{"branch_sample_type", abi::branch::kCond}}});
  made.act(op::CloseNeighbours{});
  step_with(made, 0);
  EXPECT_EQ(shape_with("other-filter-beside", found("branch-empty", made)), "mostly-empty");
}

TEST(RunningEvents, OnlyAStackOfAModeThatIsSampledAndNotRecordedMayBeEmpty) {
  using namespace abi::branch;
  const auto shape = [](uint64_t filter, uint64_t flags, uint16_t mode) {
    Event event = synthetic_event(Kind::kHardware);
    event.attr.flags = flags;
    event.attr.branch_sample_type = filter;
    Synthetic made(event, kRunningPeriod, 0, abi::sample::kBranchStack);
    made.steady(1000, kRunningPeriod, [&](uint64_t i, uint64_t time) {
      Synthetic::Made& sample = made.sample(time);
      if (i < 200) sample.sample.misc = mode;
      sample.branches.resize(i < 200 ? 0 : 16, {1, 2});
    });
    return found("branch-empty", made).shape;
  };
  EXPECT_EQ(shape(kAny | kUser, 0, abi::misc::kKernel), "");
  EXPECT_EQ(shape(kAny | kUser, 0, abi::misc::kUser), "some-empty");
  EXPECT_EQ(shape(kAny | kUser | kKernel, 0, abi::misc::kKernel), "some-empty");
  EXPECT_EQ(shape(kAny | kUser, abi::flag::kExcludeKernel, abi::misc::kKernel), "some-empty");
}

// The busy CPU counts one event a nanosecond, and is throttled for 400 of its 1,000 periods.
TEST(RunningEvents, AThrottleOfOneBusyCpuCostsThatCpusPaceAndNoMore) {
  const auto shape = [](uint64_t missing) {
    Synthetic made = of_cycles(0);
    made.run().system_wide = true;
    made.run().cpus = {0, 1};
    made.throttled(1, 400 * kRunningPeriod);
    Mark& mark = step_with(made, missing);
    const uint64_t time = 1000 * kRunningPeriod;
    const uint64_t count = time - (missing * kRunningPeriod);
    mark.readings = {{count, 2 * time, 2 * time}};
    mark.readings_by_target = {{{count, time, time}}, {{0, time, time}}};
    made.run().reference = mark.reference = Reading{time, 2 * time, 2 * time};
    return found("sample-count", made).shape;
  };
  EXPECT_EQ(shape(400), "");
  EXPECT_EQ(shape(600), "unexplained-shortfall");
}

TEST(RunningEvents, AGapThatTheNextGivesBackShowsALagAndAMissingSampleDoesNot) {
  const auto judge = [](bool drops) {
    Synthetic made = of_cycles();
    made.add_member();
    made.steady(1000, kRunningPeriod, [&](uint64_t i, uint64_t time) {
      const uint64_t count = (i + 1) * kRunningPeriod;
      if (i != 500 || !drops) made.sample(time).counts = {{count + (i == 700 ? 8000 : 0)}, {count}};
    });
    return shape_with("one-period-behind", found("continuity", made));
  };
  EXPECT_EQ(judge(false), "gap one-period-behind");
  EXPECT_EQ(judge(true), "gap");
}

TEST(RunningEvents, ACountThatLagsIsToldFromASampleThatIsMissing) {
  const auto judge = [](const char* check, uint64_t lag, bool drops) {
    Synthetic made = of_cycles();
    made.add_member();
    made.steady(1000, 10 * kRunningPeriod, [&](uint64_t i, uint64_t time) {
      if (i == 500 && drops) return;
      made.sample(time).counts = {{time - (i == 700 ? 0 : lag)}, {time}};
    });
    made.run().events[0].attr.sample_period = 10 * kRunningPeriod;
    return shape_with("one-period-behind", found(check, made));
  };
  EXPECT_EQ(judge("continuity", 8 * kRunningPeriod, false), "gap one-period-behind");
  EXPECT_EQ(judge("continuity", 8 * kRunningPeriod, true), "gap");
  EXPECT_EQ(judge("group-agreement", 8 * kRunningPeriod, false),
            "samples-differ one-period-behind");
}

TEST(RunningEvents, OnlyTheSamplesOfAnEarlierPeriodHaveItsSign) {
  const auto judge = [](uint64_t missing, bool forks) {
    Synthetic made = of_cycles();
    if (Mark& first = step_with(made, 0); forks) first.work->tasks = {101};
    made.act(op::SetPeriod{kRunningPeriod / 2});
    step_with(made, missing);
    return shape_with("earlier-period", found("continuity", made));
  };
  EXPECT_EQ(judge(0, true), "step-short earlier-period");
  EXPECT_EQ(judge(200, true), "step-short");
  EXPECT_EQ(judge(0, false), "step-short");
}

TEST(RunningEvents, SamplesAfterARefreshHaveItsSignOnlyIfItsLimitWasPassed) {
  const auto judge = [](uint64_t under_limit) {
    Synthetic made = of_cycles();
    made.act(op::Refresh{5});
    step_with(made, 0, under_limit);
    step_with(made, 0);
    return shape_with("limit-passed", found("continuity", made));
  };
  EXPECT_EQ(judge(1000), "step-excess limit-passed");
  EXPECT_EQ(judge(5), "samples-while-disabled");
}

}  // namespace
}  // namespace pmucheck
