#pragma once

#include "oracle/checks/sample_count/account.h"

// What a recording leaves in doubt that a case does not.
namespace pmucheck {

/// The events by which a sound count can be off the recorded run's; 0 for a case.
uint64_t count_uncertainty(const Subject& subject);

/// Why the samples of a recording cannot be held against its count, if that is so. `over` is by
/// how many they miss what is allowed, and `forks` are those that it tells of.
std::optional<Finding> doubt_of_recording(const Subject& subject, const SampleAccount& account,
                                          uint64_t over, uint64_t forks);

std::vector<LimitSpec> with_recording_limits(std::vector<LimitSpec> others);

}  // namespace pmucheck
