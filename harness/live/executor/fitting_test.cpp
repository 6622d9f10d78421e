#include <gtest/gtest.h>

#include "live/executor/executor.h"

namespace pmucheck {
namespace {

constexpr SamplingFacility kZ17{22'032, 180'464'112, 5508};

Recipe brstack_at(const std::vector<uint64_t>& periods) {
  return {{.period = periods.empty() ? 0 : periods.back(),
           .reference = true,
           .operations = {op::Work{{"brstack", {{"ms", 40}}}}}},
          periods.size() > 1 ? periods : std::vector<uint64_t>(),
          true};
}

Workload first_work(const Draft& run) { return *workload_of(run.operations.at(0)); }

Capacity z17_at(uint64_t hz, uint64_t max_sample_rate = 100'000) {
  return {5.508, 1'000'000'000 / hz, max_sample_rate, kZ17};
}

TEST(Fitting, ACaseThatDoesNotAskForItRunsAsWritten) {
  Recipe recipe = brstack_at({100'000});
  recipe.fits_machine = false;
  const Draft run = runs_of(recipe, z17_at(1000)).at(0);
  EXPECT_EQ(run, recipe.draft);
}

TEST(Fitting, APeriodWithRoomUnderTheLimitStays) {
  EXPECT_EQ(runs_of(brstack_at({100'000}), {3, 1'000'000, 100'000}).at(0).period, 100'000U);
}

TEST(Fitting, AFastCoreOrALoweredLimitGetsALongerPeriodAndMoreWork) {
  EXPECT_EQ(runs_of(brstack_at({100'000}), {7.5, 1'000'000, 100'000}).at(0).period, 200'000U);
  const Draft run = runs_of(brstack_at({100'000}), {3, 1'000'000, 4000}).at(0);
  EXPECT_EQ(run.period, 2'000'000U);
  EXPECT_EQ(first_work(run)["ms"], 100U);
}

TEST(Fitting, AFrequencyIsHeldUnderTheLimit) {
  Recipe recipe = brstack_at({});
  recipe.draft.frequency = 4000;
  EXPECT_EQ(runs_of(recipe, {.max_sample_rate = 1000}).at(0).frequency, 750U);
  EXPECT_EQ(runs_of(recipe, {.max_sample_rate = 100'000}).at(0).frequency, 4000U);
}

TEST(Fitting, EachPeriodOfASweepIsOneThatTheFacilityKeepsAndItsDriverTakes) {
  for (const uint64_t hz : {100U, 250U, 1000U}) {
    uint64_t longer = kZ17.greatest_period + 1;
    for (const Draft& run : runs_of(brstack_at({1'000'000, 50'000, 4000}), z17_at(hz))) {
      const uint64_t period = run.period;
      EXPECT_EQ(period % kZ17.least_period, 0U);
      EXPECT_GT(period, 5'508'000'000 / 100'000);
      EXPECT_LT(period, std::exchange(longer, period));
    }
  }
}

TEST(Fitting, TheWorkloadNapsOnlyWhereABlockIsOverATicksBudget) {
  EXPECT_EQ(first_work(runs_of(brstack_at({1'000'000}), z17_at(250)).at(0))["nap"], 0U);
  const Draft run = runs_of(brstack_at({1'000'000}), z17_at(1000)).at(0);
  const uint64_t batch = first_work(run)["nap"] * kZ17.cycles_per_us / run.period;
  EXPECT_GT(batch, 50U);
  EXPECT_LT(batch, 100U);
}

TEST(Fitting, ABatchHasRoomForTheStartOfAProgram) {
  Recipe recipe = brstack_at({1'000'000});
  recipe.draft.operations = {op::Exec{{.name = "command", .inner = {first_work(recipe.draft)}}}};
  const Draft run = runs_of(recipe, z17_at(1000)).at(0);
  const uint64_t first_batch_us = 20'000 + first_work(run).inner[0]["nap"];
  EXPECT_LT(first_batch_us * kZ17.cycles_per_us / run.period, 100U);
}

TEST(Fitting, ALimitThatThrottlesEveryBatchIsAnObstacle) {
  EXPECT_THROW(runs_of(brstack_at({1'000'000}), z17_at(1000, 4000)), Unavailable);
}

}  // namespace
}  // namespace pmucheck
