#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

/// Whether all that is missing can be the time between the clock's last update and a switch. A
/// sample updates it, and so does a read that comes before the task has gone to sleep.
bool forgets_at_switches(const Subject& subject, const Settlement& settled) {
  if (const uint64_t period = period_in_effect(subject.attr()); period > 0)
    return settled.beyond <= period * subject.model.schedule_ins();
  return std::ranges::all_of(subject.model.steps(), [&](const Step& step) {
    if (!step.is_sampled() || step.work->blocks + step.work->preemptions > 0) return true;
    return step.counted >= step.work->cpu_time || real(step.counted) <= subject.limits["slack"];
  });
}

Finding judge_clock_time(const Subject& subject, const Check::Seen& seen) {
  const Ledger ledger(subject);
  const Row row = ledger.timed();
  const Settlement settled = settle(row);
  const uint64_t cpu_time = row.due.least;
  const auto stolen = std::ranges::find(
      row.allowances, "stolen", [](const Allowance& each) { return std::string_view(each.cause); });
  const JsonValue metrics = {{"count", row.seen},
                             {"cpu_time", cpu_time},
                             {"stolen_at_most", stolen == row.allowances.end() ? 0 : stolen->more},
                             {"count_to_cpu_time", share(row.seen, cpu_time)},
                             {"throttles", seen.throttles}};
  const std::string reason = fmt::format(
      "the {}clock counted {:.3f} times the thread's CPU time of {} ({:.3f} to {:.3f} allowed)",
      seen.throttles > 0 ? "throttled " : "", share(row.seen, cpu_time),
      duration_text(real(cpu_time)), share(row.bounds().least, cpu_time),
      share(row.bounds().most, cpu_time));
  // Each unthrottle can count again the time since the task was last scheduled in.
  const bool counted_again = real(settled.beyond) <= real(seen.throttles) * real(row.bounds().most);
  Mismatches found;
  if (settled.is_short) {
    found.add(settled,
              {"clock-behind", sign_if(forgets_at_switches(subject, settled), "lost-at-switches")},
              reason);
  } else {
    found.add(settled, {"clock-ahead", sign_if(counted_again, "counted-again")}, reason);
  }
  if (const auto finding = found.finding(metrics)) return *finding;
  if (real(cpu_time) > subject.limits["slack"]) return holds(reason, metrics);
  return undecided("too little CPU time was used to judge: " + reason, "use a longer workload",
                   metrics);
}

std::vector<Capture> plant_in_clock(const Event& event, double scale) {
  constexpr uint64_t kTime = 100'000'000;
  Synthetic made(event, 0);
  made.work(0, kTime, whole(kTime * scale));
  return {made.capture()};
}

}  // namespace

CheckType clock_time_check() {
  return {
      .name = "clock-time",
      .hurts = "readers of cpu-clock and task-clock, such as perf stat",
      .gauge = Gauge{"count_to_cpu_time", "tolerance", 1},
      .invariant =
          "A clock event meets the thread's CPU time, but for the time that it was throttled.",
      .source =
          "perf_event_open(2), PERF_COUNT_SW_CPU_CLOCK and PERF_COUNT_SW_TASK_CLOCK: an event on a "
          "task counts while the task runs.",
      .shapes = {"clock-behind", "clock-ahead"},
      .limits = {{"tolerance", kShare, "share by which the count may miss the CPU time"},
                 {"slack", kNanoseconds, "and the time on top"},
                 threshold("most_stolen", kShare,
                           "a run is not judged if the count may pass the CPU time by more of it")},
      .understands = built_in_workloads(),
      .lacks =
          [](const Model& model) {
            return unless(kind_of(model.attr()) == Kind::kClock && !model.follows_children(),
                          "cpu-clock or task-clock, on one task");
          },
      .make = make_check<CheckByFunction<judge_clock_time>>,
      .needs_samples = false,
      .least_effects = {{"count_to_cpu_time", 0.05}},
      .faults = {{"slow the clock", "share", 1e-3, 0.2, kOnClocks,
                  [](const Planting& in) { return plant_in_clock(in.event, 1 - in.size); }},
                 {"speed the clock up", "share", 1e-3, 0.2, kOnClocks,
                  [](const Planting& in) { return plant_in_clock(in.event, 1 + in.size); }}}};
}

}  // namespace pmucheck
