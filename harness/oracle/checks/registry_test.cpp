// Every check, on synthetic evidence.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "base/json.h"
#include "oracle/checks/testing.h"

namespace pmucheck {
namespace {

TEST(EveryCheck, HoldsOnSoundEvidenceAndNamesTheShapeOfEachGrossFault) {
  for (const CheckType& check : all_checks()) {
    for (const Fault& fault : check.faults) {
      for (const Kind kind : fault.kinds) {
        SCOPED_TRACE(check.name + ": " + fault.name + " on " + kind_name(kind));
        const Finding sound = found(check.name, with_fault(check, fault, kind, 0));
        EXPECT_EQ(sound.outcome, Outcome::kHolds) << sound.reason;
        std::vector<Capture> trial = with_fault(check, fault, kind, 1);
        EXPECT_THAT(check.shapes, testing::Contains(found(check.name, trial).shape));
        for (const uint64_t preemptions : {10, 1000, 100'000}) {
          for (Mark& mark : trial[0].run.marks) {
            if (mark.work) mark.work->preemptions = preemptions;
          }
          EXPECT_NE(found(check.name, trial).outcome, Outcome::kHolds) << preemptions;
        }
      }
    }
  }
}

TEST(EveryCheck, NeverPassesWithoutRecords) {
  for (const CheckType& check : all_checks()) {
    // These read no record.
    if (contains({"clock-time", "errno", "multiplexing", "mapped-page", "readings", "same-count"},
                 check.name))
      continue;
    std::vector<Capture> trial = with_fault(check, check.faults.at(0), check.faults[0].kinds[0], 0);
    trial[0].replay = [](Sink&) {};
    if (!trial[0].run.marks.empty()) trial[0].run.marks.back().readings[0].lost = 0;
    EXPECT_NE(found(check.name, trial).outcome, Outcome::kHolds) << check.name;
  }
}

TEST(Examiner, AnEventThatNeverSamplesFailsUnlessThePmuWasBusy) {
  Synthetic made(synthetic_event(Kind::kHardware), 1000, abi::flag::kFreq, abi::sample::kPeriod);
  Mark& mark = made.work(0, 100'000'000, 1'000'000);
  EXPECT_EQ(found("period-outlier", made).shape, "silent");
  mark.readings[0].running = 0;
  EXPECT_EQ(found("period-outlier", made).shape, "silent");
  mark.readings[0].value = 0;
  EXPECT_THAT(found("period-outlier", made).reason, testing::HasSubstr("the PMU is busy"));
}

TEST(PeriodWeight, TellsAPeriodThatBelongsToTheNextSample) {
  Synthetic made(synthetic_event(Kind::kSoftware), 1000, abi::flag::kFreq, abi::sample::kPeriod);
  for (const auto& [value, period] :
       std::vector<std::pair<uint64_t, uint64_t>>{{1, 1}, {2, 30}, {32, 500}, {532, 400}}) {
    Synthetic::Made& sample = made.sample(value);
    sample.counts = {{value}};
    sample.sample.period = period;
  }
  EXPECT_EQ(found("period-weight", made).shape, "period-is-next");
}

TEST(SampleCount, AThrottleOfUnknownCostIsNotJudged) {
  Synthetic made(synthetic_event(Kind::kHardware), 100'000);
  made.steady(1000, 100'000, [&](uint64_t i, uint64_t time) {
    if (i == 0) made.throttled(time, time + 1);
    if (i % 11 != 10) made.sample(time);
  });
  EXPECT_EQ(found("sample-count", made).shape, "unexplained-shortfall");
  EXPECT_EQ(found("sample-count", made, {{"throttle_margin", HUGE_VAL}}).outcome,
            Outcome::kUndecided);
}

TEST(SampleCount, AGuestsTimerLatencyExcusesOnlyShortPeriodsAndNeverPasses) {
  const auto outcome = [](uint64_t period, uint64_t every, double latency) {
    Synthetic made(synthetic_event(Kind::kClock), period);
    made.steady(3000, period, [&](uint64_t i, uint64_t time) {
      if (i % every == 0) made.sample(time);
    });
    return found("sample-count", made, {{"timer_latency", latency}}).outcome;
  };
  EXPECT_EQ(outcome(19'900, 3, 60'000), Outcome::kUndecided);
  EXPECT_EQ(outcome(19'900, 3, 0), Outcome::kViolated);
  EXPECT_EQ(outcome(19'900, 6, 60'000), Outcome::kViolated);
  EXPECT_EQ(outcome(95'600, 2, 60'000), Outcome::kViolated);
}

TEST(SampleCount, ADeadReferenceMakesNoPlateau) {
  Synthetic made(synthetic_event(Kind::kSoftware), 1);
  made.steady(100, 1, [&](uint64_t, uint64_t time) { made.sample(time); });
  made.run().reference = Reading{};
  const Finding finding = found("sample-count", made);
  EXPECT_EQ(finding.outcome, Outcome::kViolated);
  EXPECT_EQ(finding.metrics.json()["plateau"], nullptr);
}

TEST(Throttling, AnUnknownRateLimitIsNoLimitOfZero) {
  Synthetic made(synthetic_event(Kind::kClock), 1000);
  made.steady(100, 1000, [&](uint64_t, uint64_t time) { made.sample(time); });
  EXPECT_EQ(found("throttling", made).outcome, Outcome::kUndecided);
}

TEST(ClockTime, TimeThatMayHaveBeenStolenInAPreemptionIsNoViolation) {
  const auto outcome = [](uint64_t count, uint64_t preemptions) {
    Synthetic made(synthetic_event(Kind::kClock), 0);
    made.work(0, 170'000'000, count).work = {
        .cpu_time = 122'000'000, .preemptions = preemptions, .waited = 38'000'000};
    return found("clock-time", made).outcome;
  };
  EXPECT_EQ(outcome(125'000'000, 21), Outcome::kHolds);
  EXPECT_EQ(outcome(156'000'000, 21), Outcome::kUndecided);
  EXPECT_EQ(outcome(156'000'000, 0), Outcome::kViolated);
  EXPECT_EQ(outcome(200'000'000, 21), Outcome::kViolated);
}

TEST(ClockTime, ABusyCpuDoesNotHideATaskClockThatPassesItsTimeEnabled) {
  Event event = synthetic_event(Kind::kClock);
  event.attr.config = abi::software::kTaskClock;
  Synthetic made(event, 0);
  Mark& mark = made.work(0, 243'000'000, 134'000'000);
  mark.work = {.cpu_time = 120'000'000, .preemptions = 30, .waited = 122'000'000};
  mark.readings[0].enabled = 120'000'000;
  EXPECT_EQ(found("clock-time", made).shape, "clock-ahead");
}

TEST(SignalCount, AFaultInTheHandlerOfARearmedEventIsNotOwed) {
  Synthetic made(synthetic_event(Kind::kSoftware), 1);
  made.run().signal = Signal::kRearm;
  made.steady(210, 1,
              [&](uint64_t i, uint64_t time) {
                if (i < 200) made.sample(time);
              })
      .work = {.known = {Source::kFault, 200}};
  made.run().marks.back().readings[0].value = 200;
  made.act(op::End{}, 200);
  EXPECT_EQ(found("signal-count", made).outcome, Outcome::kHolds);
}

TEST(CallChain, TheFirstFrameMayRepeatAtTimesButNotAsARule) {
  const auto shape = [](uint64_t doubled) {
    Event event = synthetic_event(Kind::kClock);
    event.attr.flags = abi::flag::kExcludeUser;
    Synthetic made(event, 1000);
    made.steady(100, 1000, [&](uint64_t i, uint64_t time) {
      Synthetic::Made& sample = made.sample(time);
      sample.sample.misc = abi::misc::kKernel;
      sample.callchain = {0, i < doubled ? 0U : 8U};
    });
    return found("call-chain", made).shape;
  };
  EXPECT_EQ(shape(2), "");
  EXPECT_EQ(shape(100), "first-frame-twice");
}

TEST(CallChain, AFunctionWithoutAFrameMayHideItsCallerButNoMore) {
  const auto shape = [](std::vector<uint64_t> chain_of_inner) {
    Synthetic made(synthetic_event(Kind::kClock), 1000);
    made.steady(100, 1000,
                [&](uint64_t i, uint64_t time) {
                  Synthetic::Made& sample = made.sample(time);
                  sample.callchain = i < 80 ? std::vector<uint64_t>{0x4000} : chain_of_inner;
                  sample.sample.ip = sample.callchain[0];
                })
        .work->ranges = synthetic_functions();
    return found("call-chain", made).shape;
  };
  EXPECT_EQ(shape({0x3000, 0x1010}), "");
  EXPECT_EQ(shape({0x3000}), "callers-missing");
}

TEST(LossAccounting, LossesAfterTheDrainNeedNoRecord) {
  Synthetic made(synthetic_event(Kind::kSoftware), 1);
  made.work(0, 1000, 1000).readings[0].lost = 999;
  made.sample(1);
  made.act(op::Drain{});
  made.add(Lost{Synthetic::at(1002), 999});
  made.sample(1002);
  made.work(1002, 2000, 2000).readings[0].lost = 1998;
  EXPECT_EQ(found("loss-accounting", made).outcome, Outcome::kHolds);
}

TEST(SampleOrigin, AChildKeepsTheCpuThatItWasForkedOn) {
  const auto shape = [](uint32_t tid) {
    Synthetic made(synthetic_event(Kind::kSoftware), 1000, abi::flag::kInherit);
    made.run().cpus = {0, 1};
    made.act(op::Migrate{}, 0);
    made.steady(1, 1000, [](uint64_t, uint64_t) {}).work->tasks = {7};
    made.act(op::Migrate{}, 1);
    made.steady(20, 1000, [&](uint64_t, uint64_t time) { made.sample(time, tid); });
    return found("sample-origin", made).shape;
  };
  EXPECT_EQ(shape(7), "");
  EXPECT_EQ(shape(Synthetic::kPid), "wrong-cpu");
}

TEST(Model, NoTaskOfARecordingIsAWorkloads) {
  const pmucheck::Run recording{.events = {synthetic_event(Kind::kClock)}};
  EXPECT_FALSE(Model(recording, 0).cpus_of(0, 0));
}

TEST(Examiner, OnlyAPmuMayRefuseAFixedPeriod) {
  const auto outcome = [](Kind kind) {
    Synthetic made(synthetic_event(kind), 1000);
    made.act(op::SetPeriod{2}).error = EINVAL;
    made.steady(20, 1000, [&](uint64_t, uint64_t time) { made.sample(time); });
    return found("continuity", made).outcome;
  };
  EXPECT_EQ(outcome(Kind::kHardware), Outcome::kUndecided);
  EXPECT_EQ(outcome(Kind::kSoftware), Outcome::kViolated);
}

}  // namespace
}  // namespace pmucheck
