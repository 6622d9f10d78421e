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

/// The ticks of a clock that can have fallen into stalls of `stalled` ns in all. Whether one lands
/// in a short stay in the kernel is chance, with a Poisson spread.
uint64_t ticks_in_stalls(uint64_t stalled, uint64_t period);

}  // namespace pmucheck
