#pragma once

#include <vector>

#include "live/executor/fitting.h"
#include "live/host/host.h"
#include "scenario/scenario.h"
#include "scenario/trace.h"

namespace pmucheck {

/// Does what a scenario says, by `deadline`. Throws Unavailable, HarnessError or Interrupted.
Trace execute(const Scenario& scenario, const Host& host, uint64_t deadline);

/// Opens its events on this process and closes them. Throws Unavailable as execute would.
void try_opening(const Scenario& scenario, const Host& host);

/// Counters of an event's source, each in a group of its own.
std::vector<Event> counting_copies(Event event, uint64_t count);

struct Trial {
  std::vector<Draft> drafts;  // of each run, as fitted to the machine
  std::vector<Trace> traces{};
};

/// Executes a scenario for each period of `recipe`, whose events are `sources` here.
/// Throws Unavailable, HarnessError or Interrupted.
Trial run_trial(const Recipe& recipe, const std::vector<Event>& sources,
                const std::vector<uint32_t>& cpus, const Host& host);

/// What the machine publishes of itself, without running anything.
Capacity published_capacity(const Event& event, const Host& host);

/// Opens the events on this process and closes them. Throws Unavailable as run_trial would.
void probe_events(const Recipe& recipe, const std::vector<Event>& sources, const Host& host);

}  // namespace pmucheck
