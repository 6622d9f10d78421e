#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "live/host/hybrid_tree.h"
#include "live/runner/runner.h"

namespace pmucheck {
namespace {

std::vector<Planned> hybrid_plan(const std::string& glob, const std::string& cpus) {
  const HybridTree tree;
  return select_cases(plan_cases(load_cases({}), tree.host(), parse_cpu_list(cpus)), {glob}, false);
}

TEST(Plan, JudgesEachCorePmuApartOnItsOwnCpus) {
  const std::vector<Planned> plan = hybrid_plan("group.agreement.cycles", "0-99,101-256");
  ASSERT_EQ(plan.size(), 2U);
  EXPECT_EQ(plan[0].of.id, "group.agreement.cycles.cpu_atom");
  EXPECT_EQ(plan[0].cpus, parse_cpu_list("128-256"));
  EXPECT_EQ(plan[0].events[1].attr.config, uint64_t{10} << 32);
  EXPECT_EQ(plan[1].of.id, "group.agreement.cycles.cpu_core");
  EXPECT_EQ(plan[1].cpus.size(), 127U);
  EXPECT_EQ(hybrid_plan("group.agreement.page-faults", "0-256").size(), 1U);
}

TEST(Plan, APmuOutsideTheCpuSetIsAnObstacle) {
  const std::vector<Planned> plan = hybrid_plan("group.agreement.cycles", "0-3");
  EXPECT_STREQ(plan.at(0).obstacle->what(), "this process may use no CPU of cpu_atom");
  EXPECT_FALSE(plan.at(1).obstacle);
}

TEST(Plan, DefaultCoreStandsForEachCorePmu) {
  const std::vector<Planned> plan = hybrid_plan("counts.sysfs.arm.cycles", "0-256");
  ASSERT_EQ(plan.size(), 2U);
  EXPECT_THAT(plan[0].obstacle->what(), testing::HasSubstr("cpu_atom has no term or event"));
  EXPECT_THAT(plan[1].obstacle->what(), testing::HasSubstr("cpu_core has no term or event"));
}

TEST(Plan, EachFurtherCpuAddsToTheTimeLimit) {
  const Draft each_cpu = hybrid_plan("continuity.each-cpu.cpu-clock", "0-256")[0].of.recipe.draft;
  EXPECT_EQ(time_for_further_cpus(each_cpu, 1), 0U);
  EXPECT_GT(time_for_further_cpus(each_cpu, 1601), 1600 * uint64_t{36'000'000});
  const Draft once = hybrid_plan("continuity.disable.cpu-clock", "0-256")[0].of.recipe.draft;
  EXPECT_EQ(time_for_further_cpus(once, 1601), 0U);
}

TEST(Plan, EachGlobOfWhatPerfReliesOnSelectsACase) {
  EXPECT_NO_THROW(require_matches(hybrid_plan("*", "0-256"), cases_that_perf_relies_on(), "case"));
}

TEST(Plan, CasesThatStrainThePmuComeLateAndThoseThatCanCrashLast) {
  const std::vector<Planned> plan = hybrid_plan("*", "0-256");
  const auto rank = [](const Planned& planned) {
    const Draft& draft = planned.of.recipe.draft;
    return std::pair(draft.may_hang, !draft.may_hang && draft.branch_filter != 0);
  };
  EXPECT_TRUE(std::ranges::is_sorted(plan, {}, rank));
  EXPECT_TRUE(plan.back().of.recipe.draft.may_hang);
  EXPECT_EQ(plan.front().of.recipe.draft.branch_filter, 0U);
}

}  // namespace
}  // namespace pmucheck
