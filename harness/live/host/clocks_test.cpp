#include <gtest/gtest.h>

#include "live/host/hybrid_tree.h"

namespace pmucheck {
namespace {

TEST(Clocks, ANegativeOffsetHasPositiveNanoseconds) {
  const HybridTree tree;
  EXPECT_EQ(clock_offset(tree.host()), 0);
  tree.put("proc/self/timens_offsets", "monotonic  -2  500000000\nboottime  7  0");
  EXPECT_EQ(clock_offset(tree.host()), -1'500'000'000);
}

TEST(Clocks, StolenTimeIsBoundedByTheStealClockOfItsOwnCpus) {
  const HybridTree tree;
  const Host host = tree.host();
  const auto stat = [&](int first, int second) {
    tree.put(
        "proc/stat",
        fmt::format("cpu  0 0 0 0 0 0 0 99\ncpu0 0 0 0 0 0 0 0 {}\ncpu1 0 0 0 0 0 0 0 {}\nintr 1",
                    first, second));
  };
  stat(5, 5);
  const StealMeter meter(host, {1});
  stat(50, 8);
  EXPECT_EQ(meter.at_most(1'000'000'000), 40'000'000U);
}

TEST(Clocks, WithoutAStealClockOnlyBareMetalLosesNothing) {
  const HybridTree tree;
  EXPECT_EQ(StealMeter(tree.host(), {0, 1}).at_most(100), 0U);
  tree.put("sys/hypervisor/type", "xen");
  EXPECT_EQ(StealMeter(tree.host(), {0, 1}).at_most(100), 200U);
}

}  // namespace
}  // namespace pmucheck
