// What a clock's timer loses while its task is kept from running, or is in an excluded mode.

#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "oracle/ledger/row.h"
#include "oracle/ledger/subject.h"

namespace pmucheck {

/// How long the workloads were seen running: the time in iterations of their loops that were too
/// short to hide a timer's `period`. Nothing if a workload does not watch the clock.
std::optional<uint64_t> time_seen_running(std::span<const Step> steps, uint64_t period);

/// The same for the modes that the subject samples: without kernel mode, an iteration that was long
/// enough to have entered the kernel is left out too. Nothing for a clock that excludes user mode.
std::optional<uint64_t> time_seen_sampled(const Subject& subject, std::span<const Step> steps,
                                          uint64_t period);

/// The expiries that a clock without kernel mode can lose on top of its stalls, of `count` ns over
/// `steps`. The tick is periodic too, so if some periods add up to some ticks, a timer that expires
/// in the tick's handler once does so again and again.
Allowance phase_lock_allowance(const Subject& subject, std::span<const Step> steps, uint64_t count,
                               uint64_t period);

}  // namespace pmucheck
