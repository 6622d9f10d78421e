// What the kernel says of itself is a claim. These functions hold each against something that is
// independent of it. A null step stands for the whole run.

#pragma once

#include "oracle/ledger/subject.h"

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

}  // namespace pmucheck
