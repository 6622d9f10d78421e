#include <gtest/gtest.h>

#include <cerrno>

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

TEST(Fitting, AChangeOfFrequencyKeepsItsRatioUnderTheLimit) {
  Recipe recipe = brstack_at({});
  recipe.draft.frequency = 1000;
  recipe.draft.operations.emplace_back(op::SetPeriod{3000});
  const Draft run = runs_of(recipe, {.max_sample_rate = 2000}).at(0);
  EXPECT_EQ(run.frequency, 500U);
  EXPECT_EQ(std::get<op::SetPeriod>(run.operations.back()).period, 1500U);
}

op::Try at_20000_hz(const char* call, const char* error, Settings more = {}) {
  more.insert({{"freq", 1}, {"sample_freq", 20'000}});
  return {call, more, error};
}

Settings fitted_to(uint64_t limit, op::Try call) {
  fit_frequency(call, {}, limit);
  return call.with;
}

TEST(Fitting, ATryGetsAFrequencyThatTheKernelTakes) {
  EXPECT_EQ(fitted_to(1000, at_20000_hz("bpf-context", "none"))["sample_freq"], 750U);
  EXPECT_EQ(fitted_to(20'000, at_20000_hz("bpf-context", "none"))["sample_freq"], 20'000U);
  EXPECT_EQ(fitted_to(1000, at_20000_hz("period", "none", {{"value", 5000}}))["value"], 750U);
  EXPECT_EQ(fitted_to(1000, {"period", {{"value", 5000}}, "none"})["value"], 5000U);
}

TEST(Fitting, ATryKeepsTheFrequencyThatItsEinvalOrItsBoundsAreMeantFor) {
  EXPECT_EQ(fitted_to(1000, at_20000_hz("open", "EINVAL"))["sample_freq"], 20'000U);
  EXPECT_EQ(fitted_to(1000, at_20000_hz("first-period", "none", {{"most", 9}}))["sample_freq"],
            20'000U);
  Settings change = fitted_to(1000, at_20000_hz("period", "EINVAL", {{"value", 5000}}));
  EXPECT_EQ(change["sample_freq"], 750U);
  EXPECT_EQ(change["value"], 5000U);
}

TEST(Fitting, OnlyALimitUnderItsFrequencyExcusesTheEinvalOfATry) {
  const auto is_excused = [](const op::Try& call, uint64_t limit, int error, uint64_t result) {
    Mark mark{call};
    mark.error = error;
    mark.result = result;
    excuse_by_rate_limit(call, {}, limit, mark);
    return mark.result == op::Try::kOverRateLimit;
  };
  const op::Try program = at_20000_hz("bpf-context", "none");
  EXPECT_TRUE(is_excused(program, 19'999, EINVAL, op::Try::kNotPrepared));
  EXPECT_FALSE(is_excused(program, 20'000, EINVAL, op::Try::kNotPrepared));
  EXPECT_FALSE(is_excused(program, 0, EINVAL, op::Try::kNotPrepared));
  EXPECT_FALSE(is_excused(program, 1000, ENOENT, op::Try::kNotPrepared));
  EXPECT_FALSE(is_excused(at_20000_hz("open", "EINVAL"), 1000, EINVAL, op::Try::kMade));
  EXPECT_FALSE(
      is_excused(at_20000_hz("period", "none", {{"value", 100}}), 1000, EINVAL, op::Try::kMade));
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
