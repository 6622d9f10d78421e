#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cerrno>

#include "live/host/hybrid_tree.h"
#include "live/host/open_event.h"

namespace pmucheck {
namespace {

class SamplingFacilityTest : public testing::Test {
 protected:
  SamplingFacilityTest() {
    tree_.put("proc/service_levels",
              "CPU-MF: Counter facility: version=3.8 authorization=002f\n"
              "CPU-MF: Sampling facility: min_rate=22032 max_rate=180464112 cpu_speed=5508");
  }
  [[nodiscard]] std::string remedy(const Attr& attr) const {
    try {
      blame_the_facilities({.attr = attr}, ENOENT, tree_.host());
    } catch (const Unavailable& obstacle) {
      return obstacle.remedy();
    }
    return "";
  }
  HybridTree tree_;
};

TEST_F(SamplingFacilityTest, ReadsItsRangeAndSpeed) {
  const auto facility =
      sampling_facility_of({.pmu = "cpum_sf"}, tree_.host()).value_or(SamplingFacility{});
  EXPECT_EQ(facility.least_period, 22'032U);
  EXPECT_EQ(facility.greatest_period, 180'464'112U);
  EXPECT_EQ(facility.cycles_per_us, 5508U);
  EXPECT_FALSE(sampling_facility_of({.pmu = "software"}, tree_.host()));
}

TEST_F(SamplingFacilityTest, EachRefusalHasItsOwnRemedy) {
  using testing::HasSubstr;
  EXPECT_THAT(remedy({.sample_period = 1}), HasSubstr("authorises basic sampling"));
  tree_.put("sys/bus/event_source/devices/cpum_sf/type", "4");
  EXPECT_THAT(remedy({.config = abi::hardware::kInstructions, .sample_period = 1}),
              HasSubstr("the cases on cycles"));
  EXPECT_THAT(remedy({.flags = abi::flag::kExcludeKernel}), HasSubstr("problem-state counter set"));
  EXPECT_EQ(remedy({.type = abi::type::kSoftware, .sample_period = 1}), "");
}

}  // namespace
}  // namespace pmucheck
