#include "abi/records/bytes.h"
#include "base/clock.h"
#include "live/executor/executor.h"
#include "oracle/numbers.h"
#include "scenario/workloads/children.h"

namespace pmucheck {
namespace {

/// Counts the event over a little of the first workload that goes on for a time; 0 if none does.
double unsampled_pace(const Event& event, const Draft& draft, const std::vector<uint32_t>& cpus,
                      const Host& host, uint64_t deadline) {
  constexpr uint64_t kTrialMs = 10;
  for (const Workload& workload : draft.workloads()) {
    Workload work = workload.innermost();
    if (work["ms"] == 0) continue;
    work.values["ms"] = kTrialMs;
    const Scenario alone({.operations = {op::Work{work}}, .timeout = draft.timeout},
                         counting_copies(event, 1), cpus);
    const auto pace = [&] {
      const Reading count = execute(alone, host, deadline).run.final_reading(0).value_or(Reading{});
      return real(count.value) / real(std::max<uint64_t>(count.running, 1));
    };
    // A guest's first counter waits for a grace period of its host, in account_event().
    return std::max({pace(), pace()});
  }
  return 0;
}

}  // namespace

/// The rate limit is read anew for each trial, since the kernel can lower it.
Capacity published_capacity(const Event& event, const Host& host) {
  Capacity capacity{.pace = kind_of(event.attr) == Kind::kClock ? 1.0 : 0.0,
                    .tick = host.machine().tick,
                    .max_sample_rate = host.max_sample_rate(),
                    .facility = sampling_facility_of(event, host)};
  if (capacity.facility) capacity.pace = real(capacity.facility->cycles_per_us) / 1000;
  return capacity;
}

bool has_one_dead_counter(const Event& event, const std::vector<uint32_t>& cpus, const Host& host) {
  constexpr uint64_t kRivals = 16;
  constexpr double kNextToNothing = 0.01;
  const Draft draft{.rivals = kRivals,
                    .pinned_rivals = true,
                    .operations = {op::Migrate{}, op::Work{{"brstack", {{"ms", 2}}}}}};
  const Scenario crowded(draft, counting_copies(event, 1), cpus);
  const std::vector<Reading> rivals =
      execute(crowded, host, now() + (draft.timeout * kSecond)).run.rival_readings;
  const uint64_t most = std::ranges::max(rivals, {}, &Reading::value).value;
  return std::ranges::count_if(rivals, [&](const Reading& rival) {
           return rival.running > 0 && real(rival.value) < kNextToNothing * real(most);
         }) == 1;
}

void probe_events(const Recipe& recipe, const std::vector<Event>& sources,
                  const std::vector<uint32_t>& cpus, const Host& host) {
  // What the PMU lacks is the better reason, so a long period is tried before the case's own.
  Draft slow = runs_of(recipe, {.max_sample_rate = host.max_sample_rate()})[0];
  if (slow.period > 0) slow.period = std::max(slow.period, kLongPeriod);
  try_opening({slow, sources, cpus}, host);
}

Trial run_trial(const Recipe& recipe, const std::vector<Event>& sources,
                const std::vector<uint32_t>& cpus, const Host& host,
                const std::function<Trace(const Scenario&, const Host&, uint64_t)>& executor) {
  uint64_t deadline = now() + (recipe.draft.timeout * kSecond);
  Capacity capacity = published_capacity(sources[0], host);
  const bool wants_pace = recipe.sweeps() || (recipe.fits_machine && recipe.draft.period > 0);
  if (wants_pace && kind_of(sources[0].attr) == Kind::kHardware && !capacity.facility)
    capacity.pace = unsampled_pace(sources[0], recipe.draft, cpus, host, deadline);
  Trial trial{.drafts = runs_of(recipe, capacity)};
  for (const Draft& draft : trial.drafts) {
    const Scenario scenario(draft, sources, cpus);
    deadline += time_for_further_cpus(draft, scenario.cpus().size());
    try {
      Run& run = trial.traces.emplace_back(executor(scenario, host, deadline)).run;
      // The ledger needs the pace for a throttle, and a slow handler spoils the reference's.
      if (capacity.pace == 0 && draft.reference && run.max_sample_rate_after < kDefaultSampleRate &&
          kind_of(sources[0].attr) == Kind::kHardware)
        capacity.pace = unsampled_pace(sources[0], draft, cpus, host, deadline);
      run.unsampled_pace = capacity.pace;
    } catch (const PeriodRefused& refusal) {
      trial.traces.push_back({{.events = scenario.events(), .refused = refusal.what()}});
    } catch (const Malformed& fault) {
      trial.traces.push_back({{.events = scenario.events(), .malformed = fault.what()}});
    } catch (const InheritanceRefused& refusal) {
      if (!scenario.events()[0].attr.has(abi::flag::kInherit)) throw;
      trial.traces.push_back(
          {{.events = scenario.events(), .fork_error = errno_text(refusal.error())}});
    }
  }
  return trial;
}

}  // namespace pmucheck
