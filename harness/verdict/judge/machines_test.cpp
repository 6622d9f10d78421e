// What a machine's release, CPU flags and kernel log mean for a verdict.

#include <gtest/gtest.h>

#include "verdict/judge/testing.h"

namespace pmucheck {
namespace {

TEST(KnownIssue, AVendorsReleaseCanHaveAFaultOfALaterOne) {
  const KnownIssue issue{.since = "6.16", .fixed_in = {"6.18"}};
  EXPECT_FALSE(issue.is_ruled_out_in("5.14.0-611.5.1.el9_7.x86_64"));
  EXPECT_FALSE(issue.is_ruled_out_in("6.4.0-150700.53.3-default"));
  EXPECT_TRUE(issue.is_ruled_out_in("6.1.0-50-cloud-amd64"));
  EXPECT_TRUE(issue.is_ruled_out_in("6.18.0-1.el11.x86_64"));
}

TEST(KernelLog, ADriversOwnAlarmIsTrouble) {
  for (const char* line :
       {"Uhhuh. NMI received for unknown reason 21 on CPU 0.", "cpum_sf: Sample data was lost",
        "cpum_sf: Loading sampling controls failed: op 1 err -22"})
    EXPECT_EQ(trouble_in_perf({"eth0: link is up", line}), line);
  EXPECT_FALSE(trouble_in_perf({"perf: interrupt took too long (2502 > 2500)"}));
  const std::string refused = "unchecked MSR access error: WRMSR to 0x38f";
  EXPECT_EQ(trouble_in_perf({refused, " __intel_pmu_enable_all+0x4a/0xb0"}), refused);
  EXPECT_TRUE(trouble_in_perf({"WARNING: at armpmu_add+0x70/0x114, CPU#0: pmucheck/66"}));
  EXPECT_FALSE(trouble_in_perf({refused, " init_amd+0x4a/0xb0"}));
}

bool skips(const Machine& machine, const char* check, const char* id) {
  return !load_profile("", machine)
              .skip_for(*find_check(check), synthetic_event(Kind::kHardware), id)
              .empty();
}

TEST(Profile, OnlyAnLbrThatCannotFreezeIsSparedTheKernelsBranches) {
  Machine zen{.arch = "x86_64", .cpu_vendor = "AuthenticAMD", .pmu_features = {"amd_lbr_v2"}};
  EXPECT_TRUE(skips(zen, "branch-order", "branch.order.both-modes"));
  EXPECT_FALSE(skips(zen, "branch-order", "branch.order.user"));
  zen.pmu_features.emplace_back("amd_lbr_pmc_freeze");
  EXPECT_FALSE(skips(zen, "branch-order", "branch.order.both-modes"));
}

TEST(Profile, PreciseCasesSkipWhereTheDriverIgnoresPreciseIp) {
  EXPECT_TRUE(skips({.arch = "s390x"}, "sample-count", "period.sweep.cycles-precise"));
  EXPECT_TRUE(skips({.arch = "aarch64"}, "sample-count", "precise.sweep.large"));
  EXPECT_FALSE(skips({.arch = "aarch64"}, "sample-count", "period.sweep.cycles"));
  EXPECT_FALSE(skips({.arch = "x86_64"}, "sample-count", "period.sweep.cycles-precise"));
}

}  // namespace
}  // namespace pmucheck
