// Every reason for which what was seen may differ from what is due. Each is one function, which
// gives an allowance with its bound, or an empty one where the cause cannot have been at work.

#pragma once

#include "oracle/ledger/claims.h"
#include "oracle/ledger/ledger.h"

namespace pmucheck {

/// What a cause is asked about: one row of one event, in one step or in a whole run.
struct Span : Subject {
  Ledger ledger;
  Against against;
  const Step* step;  // null for the whole run
  const Row& row;    // with the allowances so far

  [[nodiscard]] std::span<const Step> steps() const {
    return step != nullptr ? std::span(step, 1) : model.steps();
  }
  [[nodiscard]] const EventCounts& counts() const { return tally.of(model.event(), step); }
  [[nodiscard]] uint64_t events() const { return ledger.events(step).least; }
  /// The period in force, or the PMU's least if that is longer.
  [[nodiscard]] uint64_t period() const;
  /// How the event's own reading rose. A recording has none, and gives that of the reference.
  [[nodiscard]] Reading own() const;
  /// The samples, and those that were lost or filtered out.
  [[nodiscard]] uint64_t overflows() const;
  [[nodiscard]] uint64_t schedule_ins() const;
  /// The most events that a nanosecond can have held.
  [[nodiscard]] double pace() const;
  [[nodiscard]] double unevenness() const;
  /// A check that counts no samples lacks most of the ledger's limits, and they allow nothing then.
  [[nodiscard]] double limit(const char* name) const { return limits.or_zero(name); }
  /// The bound of a cause that can take any number of samples. It never explains the last one.
  [[nodiscard]] uint64_t all_but_one() const { return above(row.bounds().least, 1); }
};

using Cause = Allowance (*)(const Span& span);

namespace cause {

// counting_causes.cpp
Allowance tolerance(const Span& span);
Allowance stray_events(const Span& span);
Allowance counter_error(const Span& span);
Allowance unfinished_periods(const Span& span);
Allowance rearming(const Span& span);
Allowance stopping(const Span& span);
Allowance scaling(const Span& span, double running_share);
Allowance count_of_recording(const Span& span);
Allowance unfit_recording(const Span& span);

// pmu_causes.cpp
Allowance least_period(const Span& span);
Allowance throttled(const Span& span);
Allowance throttled_batches(const Span& span);
Allowance multiplexed(const Span& span);
Allowance count_multiplexed(const Span& span);
Allowance skid(const Span& span);
Allowance dropped_at_switches(const Span& span);
Allowance dropped_by_pmu(const Span& span);
Allowance batches(const Span& span);
Allowance excluded_entries(const Span& span);
Allowance rates_apart(const Span& span);

// clock_causes.cpp
Allowance late_timer(const Span& span);
Allowance timer_latency(const Span& span);
Allowance unwatched(const Span& span);
Allowance phase_lock(const Span& span);
Allowance shared_timer(const Span& span);
Allowance throttled_time(const Span& span);
Allowance stolen_time(const Span& span);
Allowance stolen_in_preemption(const Span& span);

// delivery_causes.cpp
Allowance lost(const Span& span);
Allowance filtered(const Span& span);
Allowance hidden_losses(const Span& span);
Allowance signals_of_hidden_losses(const Span& span);
Allowance hidden_throttles(const Span& span);
Allowance other_records_lost(const Span& span);
Allowance records_lost(const Span& span);
Allowance records_while_off(const Span& span);
Allowance signal_slack(const Span& span);
Allowance watermark_signals(const Span& span);
Allowance shared_sigtrap(const Span& span);
Allowance lost_without_signal(const Span& span);

}  // namespace cause

/// The tasks that can each have an instance of the event in a step, or in the whole run.
uint64_t tasks_with_instances(const Subject& subject, const Step* step);
/// For an event that excludes a mode, whether some workload of these steps stays in the other.
bool stays_in_sampled_mode(const Subject& subject, std::span<const Step> steps);
/// The overflows that ticks can drop from an event that they stop and restart, in so much time.
Allowance dropped_by_ticks(const Subject& subject, uint64_t time, uint64_t period);
/// The standard error, in samples, where each of a PMU's entries falls in the sampled mode by
/// chance.
double filter_error(double sampled, double dropped);
/// The share by which hardware that rounds its interval to a multiple of the least can move the
/// number of samples.
double rounding_share(const Run& run, uint64_t period);

}  // namespace pmucheck
