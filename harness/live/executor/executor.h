#pragma once

#include "live/host/open_event.h"
#include "scenario/scenario.h"

namespace pmucheck {

// Periods and lengths of work that suit the machine, so that it is judged and not throttled.

/// What a machine can sample of one event, at this moment. What is not known is 0.
struct Capacity {
  double pace = 0;    // events in a nanosecond of the unsampled workload
  uint64_t tick = 0;  // ns
  uint64_t max_sample_rate = 0;
  std::optional<SamplingFacility> facility{};
};

/// The kernel's limit on the sample rate, until it lowers it.
constexpr uint64_t kDefaultSampleRate = 100'000;

/// Whether the limit is too low for any batch of s390's sampling facility that could be judged.
bool throttles_every_batch(const Capacity& capacity);
/// The rate limit under which s390's sampling facility delivers its blocks unthrottled.
uint64_t rate_for_whole_blocks(uint64_t tick);

/// The runs of a trial, each with one period or frequency. Throws Unavailable.
std::vector<Draft> runs_of(const Recipe& recipe, const Capacity& capacity);

// A step's own frequency is fitted only when the step is taken, since the kernel can lower `limit`
// during the steps before it. `first` is the event that the step copies, and 0 is no limit.

/// Lowers the frequency of a copy that the kernel would refuse.
void fit_frequency(Settings& with, const Attr& first, uint64_t limit);
/// Does so for a try, unless its EINVAL, `least` or `most` may be meant for that very frequency.
void fit_frequency(op::Try& call, const Attr& first, uint64_t limit);
/// Marks a try as not judged if it ended in an EINVAL that its frequency explains and its case does
/// not expect.
void excuse_by_rate_limit(const op::Try& call, const Attr& first, uint64_t limit, Mark& mark);

/// A case's timeout is for one CPU. This is what `on_each_cpu` adds to it, in ns.
uint64_t time_for_further_cpus(const Draft& draft, size_t cpus);

/// Does what a scenario says, by `deadline`. Throws Unavailable, HarnessError or Interrupted.
Trace execute(const Scenario& scenario, const Host& host, uint64_t deadline);

/// Opens a scenario's events on this process and closes them. Throws Unavailable as execute would.
void try_opening(const Scenario& scenario, const Host& host);

/// Counters of an event's source, each in a group of its own.
std::vector<Event> counting_copies(Event event, uint64_t count);

struct Trial {
  std::vector<Draft> drafts;  // of each run, as fitted to the machine
  std::vector<Trace> traces{};
};

/// Executes a scenario for each period of `recipe`, whose events are `sources` here.
/// Throws Unavailable, HarnessError or Interrupted.
Trial run_trial(
    const Recipe& recipe, const std::vector<Event>& sources, const std::vector<uint32_t>& cpus,
    const Host& host,
    const std::function<Trace(const Scenario&, const Host&, uint64_t)>& executor = execute);

/// What the machine publishes of itself, without running anything.
Capacity published_capacity(const Event& event, const Host& host);

/// Opens the events on this process and closes them. Throws Unavailable as run_trial would.
void probe_events(const Recipe& recipe, const std::vector<Event>& sources,
                  const std::vector<uint32_t>& cpus, const Host& host);

/// Whether, with every counter in use, exactly one of them runs and counts next to nothing.
bool has_one_dead_counter(const Event& event, const std::vector<uint32_t>& cpus, const Host& host);

}  // namespace pmucheck
