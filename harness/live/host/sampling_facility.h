#pragma once

#include <optional>

#include "abi/records/event.h"
#include "base/error.h"
#include "live/host/host.h"

namespace pmucheck {

/// s390's sampling facility, cpum_sf, as /proc/service_levels publishes it.
struct SamplingFacility {
  /// A page of 32-byte entries, less its trailer. The driver hears of none until a block is full
  /// or the event is scheduled out.
  static constexpr uint64_t kBlockEntries = 126;

  uint64_t least_period = 0;  // the driver clamps a period to this range without a word
  uint64_t greatest_period = 0;
  uint64_t cycles_per_us = 0;
};

/// Nothing unless `event` is sampled by the facility.
std::optional<SamplingFacility> sampling_facility_of(const Event& event, const Host& host);

/// Throws Unavailable if s390's counter or sampling facility explains why `event` was refused.
void blame_the_facilities(const Event& event, int error, const Host& host);

}  // namespace pmucheck
