#pragma once

#include "live/host/host.h"
#include "scenario/scenario.h"

namespace pmucheck {

/// Does what a scenario says, by `deadline`. Throws Unavailable, HarnessError or Interrupted.
Trace execute(const Scenario& scenario, const Host& host, uint64_t deadline);

/// Opens its events on this process and closes them. Throws Unavailable as execute would.
void try_opening(const Scenario& scenario, const Host& host);

/// Counters of an event's source, each in a group of its own.
std::vector<Event> counting_copies(Event event, uint64_t count);

}  // namespace pmucheck
