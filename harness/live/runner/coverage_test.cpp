#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "live/host/hybrid_tree.h"
#include "live/runner/runner.h"

namespace pmucheck {
namespace {

TEST(PmuCoverage, AlertsWithTheCommonestRemedyOnceMostCasesSkip) {
  const Machine machine = HybridTree().host().machine();
  PmuCoverage coverage;
  for (int i = 0; i < 3; ++i) coverage.add("", "");
  coverage.add("it is busy", "wait");
  coverage.add("it is forbidden", "become root");
  coverage.add("it is forbidden", "become root");
  EXPECT_EQ(coverage.alert(machine), "");
  coverage.add("it is forbidden", "become root");
  EXPECT_THAT(coverage.alert(machine),
              testing::AllOf(testing::HasSubstr("4 of the 7 cases"),
                             testing::EndsWith("3 of them, it is forbidden. Remedy: become root")));
  EXPECT_EQ(coverage.alert(Machine{}), "");
}

}  // namespace
}  // namespace pmucheck
