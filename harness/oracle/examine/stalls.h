// What a clock's timer loses while its task is kept from running, or is in an excluded mode.

#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "oracle/examine/check.h"

namespace pmucheck {

/// How long the workloads were seen running: the time in iterations of their loops that were too
/// short to hide a timer's `period`. Nothing if a workload does not watch the clock.
std::optional<uint64_t> time_seen_running(std::span<const Step> steps, uint64_t period);

/// The same for the modes that the subject samples: without kernel mode, an iteration that was long
/// enough to have entered the kernel is left out too. Nothing for a clock that excludes user mode.
std::optional<uint64_t> time_seen_sampled(const Subject& subject, std::span<const Step> steps,
                                          uint64_t period);

/// The period of a clock's timer, which turns a frequency into a fixed period.
uint64_t timer_period(const Attr& attr);

/// The expiries of that timer that can have fallen into stalls of `stalled` ns in all. Whether one
/// lands in a short interrupt is chance, with a Poisson spread.
uint64_t expiries_in_stalls(const Subject& subject, uint64_t stalled, uint64_t period);

/// The expiries that a clock without kernel mode can lose on top of those, of `count` ns over
/// `steps`. The tick is periodic too, so if some periods add up to some ticks, a timer that expires
/// in the tick's handler once does so again and again.
uint64_t expiries_phase_locked(const Subject& subject, std::span<const Step> steps, uint64_t count,
                               uint64_t period);
/// Whether those can be all the expiries of a run that counted `count` ns.
bool tick_can_silence(const Subject& subject, uint64_t count);
/// For a shortfall that only expiries_phase_locked can explain.
Finding maybe_phase_locked(const std::string& reason, const JsonValue& metrics);

/// The limits that these read.
std::vector<LimitSpec> stall_limits();

}  // namespace pmucheck
