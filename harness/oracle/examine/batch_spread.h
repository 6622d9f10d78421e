#pragma once

#include <cmath>

#include "oracle/examine/check.h"

namespace pmucheck {

/// The standard error, in samples, where each of a PMU's entries falls in the sampled mode by
/// chance. The 1 stands for the entries that a short run happens to have none of.
inline double filter_error(double sampled, double dropped) {
  return std::sqrt((sampled * dropped / std::max(sampled + dropped, 1.0)) + 1);
}

/// The share by which hardware that rounds its interval to a multiple of the least can move the
/// number of samples.
inline double rounding_share(const Run& run, uint64_t period) {
  const uint64_t least = run.least_period;
  if (least == 0 || period < least || period % least == 0) return 0;
  return share(least, period - (period % least));
}

/// By how many samples a PMU that samples on its own, like s390's, may miss count / period.
struct BatchSpread {
  uint64_t below = 0;
  uint64_t above = 0;
};

/// `count` is of the sampled modes and `own_count` the event's, which takes in every entry. So the
/// entries of other modes are known without the samples that are judged.
inline BatchSpread batch_spread(const Subject& subject, uint64_t count, uint64_t own_count,
                                uint64_t period, uint64_t switches) {
  const double expected = share(count, period);
  double either_way = rounding_share(subject.run(), period) * expected;
  if (subject.kind() == Kind::kHardware &&
      subject.attr().has(abi::flag::kExcludeKernel | abi::flag::kExcludeUser)) {
    either_way += subject.limits["filter_sigmas"] *
                  filter_error(expected, share(above(own_count, count), period));
  }
  return {whole(either_way + (subject.limits["slack_per_switch"] * real(switches))),
          whole(either_way)};
}

/// `others`, and the limits that batch_spread and was_multiplexed read.
inline std::vector<LimitSpec> with_batch_limits(std::vector<LimitSpec> others) {
  using enum LimitSpec::Unit;
  others.push_back({"slack_per_switch", kCount, "samples that each context switch may cost"});
  others.push_back({"filter_sigmas", kCount,
                    "standard errors allowed where the driver drops excluded modes afterwards"});
  others.push_back({"unscheduled_share",
                    kShare,
                    "a counter that was off the PMU for more of its time was multiplexed",
                    {},
                    false});
  return others;
}

}  // namespace pmucheck
