// What the kernel says of itself is a claim, and a stall is what a workload saw of itself. These
// functions hold each against something independent. A null step stands for the whole run.

#pragma once

#include "oracle/ledger/row.h"
#include "oracle/ledger/tally.h"

namespace pmucheck {

struct Losses {
  uint64_t claimed = 0;   // by LOST records or by a read, whichever says more
  uint64_t credited = 0;  // those for which a ring can have been full, or was paused
  bool ring_was_full = false;
  bool may_hide_more = false;  // A ring was full, and no read that can be trusted counts losses.
};
Losses losses_in(const Subject& subject, const Step* step = nullptr);

/// The throttles for which enough overflows came before to use up a tick's budget.
struct Throttles {
  uint64_t count = 0;
  uint64_t time = 0;
};
Throttles throttles_in(const Subject& subject, const Step* step = nullptr);
/// The overflows that the kernel allows in one tick; 0 if that is not known.
uint64_t budget_of_tick(const Run& run);

/// Whether the event runs only while it has a counter: it, or another of its group, is hardware.
bool waits_for_a_counter(const Subject& subject);
/// Whether a counter was off the PMU for a time. An event that needs no counter never is.
bool was_multiplexed(const Subject& subject, const Reading& reading);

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
