#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "records/run.h"

namespace pmucheck {

/// How long the workloads of a run were seen running: the time in turns of their loops that were
/// too short to hide a timer's `period`. Nothing if a workload does not watch the clock.
/// With `user_only`, a turn that was long enough to have entered the kernel is left out too.
std::optional<uint64_t> time_seen_running(const Run& run, uint64_t period, bool user_only);
std::optional<uint64_t> time_seen_running(std::span<const Mark> marks, uint64_t period,
                                          bool user_only);

}  // namespace pmucheck
