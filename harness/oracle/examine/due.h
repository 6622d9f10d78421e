#pragma once

#include <span>

#include "oracle/examine/check.h"

namespace pmucheck {

/// How many overflows a count calls for.
struct Due {
  uint64_t expected = 0;
  uint64_t least = 0;
  uint64_t most = 0;
  bool stalls_unknown = false;  // a clock, over a workload that did not watch for stalls
  uint64_t phase_locked = 0;    // what a clock can lose below `least`, phase-locked to the tick

  /// Whether `observed` is too few, but may be so by `phase_locked` alone.
  [[nodiscard]] bool phase_lock_explains(uint64_t observed) const;
  [[nodiscard]] std::string text() const;
};

/// What happened over some steps.
struct Counted {
  uint64_t events = 0;
  uint64_t own = 0;  // by the sampling event itself
  uint64_t switches = 0;
};

/// For the events of `steps`, under the limits "tolerance" and "slack". A clock
/// has none due for the time in which its workload saw itself stalled.
Due overflows_due(const Subject& subject, Counted counted, uint64_t period,
                  std::span<const Step> steps);
/// The same for a whole run.
Due overflows_due(const Subject& subject, const Check::Seen& seen);

/// Whether the event runs only while it has a counter: it, or another of its group, is hardware.
bool waits_for_a_counter(const Subject& subject);
/// Whether a counter had to share its PMU with others.
bool was_multiplexed(const Subject& subject, const Reading& reading);
/// Whether a counter was throttled or multiplexed, so that it and the reference saw different
/// events.
bool missed_events(const Subject& subject, const Check::Seen& seen);

/// `others`, and the limits that overflows_due reads.
std::vector<LimitSpec> with_due_limits(std::vector<LimitSpec> others = {});

/// The most signals that records other than samples can have sent, by passing the watermark.
uint64_t signals_by_watermark(const Subject& subject, const Check::Seen& seen);

}  // namespace pmucheck
