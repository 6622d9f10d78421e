// Periods and lengths of work that suit the machine, so that it is judged and not throttled.

#pragma once

#include <optional>
#include <vector>

#include "live/host/sampling_facility.h"
#include "scenario/draft.h"

namespace pmucheck {

/// What a machine can sample of one event, at this moment. What is not known is 0.
struct Capacity {
  double pace = 0;    // events in a nanosecond of the unsampled workload
  uint64_t tick = 0;  // ns
  uint64_t max_sample_rate = 0;
  std::optional<SamplingFacility> facility{};
};

/// The kernel's limit on the sample rate, until it lowers it.
constexpr uint64_t kDefaultSampleRate = 100'000;

/// Whether the limit is too low for any batch of s390's sampling facility that could be judged.
bool throttles_every_batch(const Capacity& capacity);

/// The runs of a trial, each with one period or frequency. Throws Unavailable.
std::vector<Draft> runs_of(const Recipe& recipe, const Capacity& capacity);

}  // namespace pmucheck
