#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "oracle/checks/registry.h"
#include "oracle/examine/synthetic.h"
#include "tools/audit/audit.h"

namespace pmucheck {
namespace {

/// Synthetic trials whose periods are too heavy by these shares, under an inherited 1%.
Calibration calibrated(Kind kind, const std::vector<double>& excesses) {
  const CheckType& check = *find_check("period-weight");
  const Event event = synthetic_event(kind);
  const Limits limits = load_profile("generic", {}).limits_for(check, event, "any");
  std::vector<std::vector<Capture>> trials;
  trials.reserve(excesses.size());
  for (const double excess : excesses)
    trials.push_back(check.faults[0].plant({event, limits, excess}));
  return calibrate(check, limits, trials, 2);
}

TEST(Calibration, GivesTheSpreadAndTheMargin) {
  const MeasuredLimit tolerance = calibrated(Kind::kHardware, {0.001, 0.002, 0.0015}).limits.at(0);
  EXPECT_NEAR(tolerance.least_needed, 0.001, 2e-5);
  EXPECT_NEAR(tolerance.most_needed, 0.002, 2e-5);
  EXPECT_NEAR(tolerance.value, 0.004, 2e-4);
}

TEST(Calibration, WidensAProvisionalLimitALittle) {
  EXPECT_NEAR(calibrated(Kind::kHardware, {0.012}).limits.at(0).value, 0.024, 2e-3);
}

TEST(Calibration, RefusesABrokenInvariant) {
  EXPECT_THAT(calibrated(Kind::kHardware, {0.001, 0.3}).refusal,
              testing::HasSubstr("the invariant is broken"));
  EXPECT_THAT(calibrated(Kind::kSoftware, {0.001}).refusal,
              testing::HasSubstr("the invariant is broken"));
}

}  // namespace
}  // namespace pmucheck
