// frequency-rate, on synthetic evidence.

#include <gtest/gtest.h>

#include "oracle/checks/testing.h"

namespace pmucheck {
namespace {

/// A run at 1000 Hz, with a step for each interval between samples.
Synthetic steps_at(Kind kind, const std::vector<uint64_t>& intervals) {
  Synthetic made(synthetic_event(kind), 1000, abi::flag::kFreq, abi::sample::kPeriod);
  for (const uint64_t interval : intervals)
    made.steady(400, interval, [&](uint64_t, uint64_t time) { made.sample(time); });
  return made;
}

TEST(FrequencyRate, TimeOffTheCpuMovesTheRateOnlyAsFarAsItExplains) {
  const auto outcome = [](Kind kind, uint64_t interval, uint64_t preemptions, double on_cpu) {
    Synthetic made = steps_at(kind, {interval});
    Work& work = *made.run().marks[0].work;
    work.preemptions = preemptions;
    work.cpu_time = whole(real(work.cpu_time) * on_cpu);
    return found("frequency-rate", made).outcome;
  };
  EXPECT_EQ(outcome(Kind::kClock, 1'060'000, 400, 0.94), Outcome::kUndecided);
  EXPECT_EQ(outcome(Kind::kClock, 1'060'000, 400, 0.995), Outcome::kViolated);
  EXPECT_EQ(outcome(Kind::kClock, 1'900'000, 150, 0.7), Outcome::kUndecided);
  EXPECT_EQ(outcome(Kind::kClock, 1'060'000, 40, 0.5), Outcome::kViolated);
  EXPECT_EQ(outcome(Kind::kSoftware, 700'000, 40, 0.5), Outcome::kUndecided);
  EXPECT_EQ(outcome(Kind::kSoftware, 700'000, 40, 0.97), Outcome::kViolated);
  EXPECT_EQ(outcome(Kind::kClock, 700'000, 40, 0.5), Outcome::kViolated);
}

TEST(FrequencyRate, AThrottleExcusesOnlyALowRateInItsOwnStep) {
  const auto judge = [](const std::vector<uint64_t>& intervals) {
    Synthetic made = steps_at(Kind::kHardware, intervals);
    made.throttled(1000, 2000);
    return found("frequency-rate", made);
  };
  EXPECT_EQ(judge({3'000'000, 1'000'000}).outcome, Outcome::kUndecided);
  EXPECT_EQ(judge({1'000'000, 3'000'000}).shape, "rate-too-low");
  EXPECT_EQ(judge({3'000'000, 800'000}).shape, "rate-too-high");
}

TEST(FrequencyRate, APhaseLockInOneWorkloadDoesNotExcuseAnother) {
  const auto judge = [](const std::vector<uint64_t>& intervals) {
    Synthetic made = steps_at(Kind::kClock, intervals);
    made.run().tick = 1'000'000;
    made.run().marks[0].work->turn_time.back() -= 10'000'000;
    return found("frequency-rate", made);
  };
  EXPECT_EQ(judge({3'000'000, 1'000'000}).outcome, Outcome::kUndecided);
  EXPECT_EQ(judge({3'000'000, 1'500'000}).shape, "rate-too-low");
  EXPECT_EQ(judge({3'000'000, 800'000}).shape, "rate-too-high");
}

}  // namespace
}  // namespace pmucheck
