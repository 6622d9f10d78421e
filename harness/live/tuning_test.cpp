// On a made-up tree: no sysctl of the machine is touched.

#include "live/tuning.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "live/hybrid_tree.h"
#include "workloads/children.h"

namespace pmucheck {
namespace {

TEST(Tuning, LowersTheRateAndRestoresIt) {
  const HybridTree tree;
  const Host host = tree.host();
  {
    const Tuning tuning(host, 2000);
    EXPECT_EQ(host.max_sample_rate(), 2000U);
  }
  EXPECT_EQ(host.max_sample_rate(), 100'000U);
  EXPECT_EQ(Tuning::recover(host), "");
  const Tuning never_raises(host, 200'000);
  EXPECT_EQ(host.max_sample_rate(), 100'000U);
}

TEST(Tuning, TheNextRunUndoesWhatAKilledOneLeft) {
  const HybridTree tree;
  const Host host = tree.host();
  Children children;
  children.start([&] {
    const Tuning tuning(host, 2000);
    static_cast<void>(raise(SIGKILL));
  });
  EXPECT_THROW(children.wait(), HarnessError);
  EXPECT_EQ(host.max_sample_rate(), 2000U);
  EXPECT_THAT(Tuning::recover(host), testing::HasSubstr("it is 100000 again"));
  EXPECT_EQ(host.max_sample_rate(), 100'000U);
}

TEST(Tuning, ARunThatIsAliveIsLeftAlone) {
  const HybridTree tree;
  const Host host = tree.host();
  const Tuning tuning(host, 2000);
  Children children;
  children.start([&] { Tuning::recover(host); });
  children.wait();
  EXPECT_EQ(host.max_sample_rate(), 2000U);
}

}  // namespace
}  // namespace pmucheck
