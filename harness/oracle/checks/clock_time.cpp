// A clock event meets the thread's CPU time; a throttled one never exceeds it.

#include "oracle/examine/check.h"
#include "oracle/examine/synthetic.h"

namespace pmucheck {
namespace {

class ClockTime final : public Check {
 public:
  explicit ClockTime(const Subject& subject) : subject_(subject) {}

  Finding finish(const Seen& seen) override {
    const Reading reading = subject_.final_reading().value_or(Reading{});
    const uint64_t count = reading.value;
    const uint64_t cpu_time = subject_.model.total(&Work::cpu_time);
    // perf's clocks go on while a hypervisor has the CPU, and the thread's clock may not.
    uint64_t on_cpu = 0;
    uint64_t awake = 0;
    for (const Step& step : subject_.model.steps()) {
      if (!step.is_sampled()) continue;
      awake += above(step.end - step.begin, step.work->slept);
      on_cpu += above(step.end - step.begin, step.work->waited.value_or(0) + step.work->slept);
    }
    on_cpu = std::max(on_cpu, cpu_time);
    const auto allowed =
        whole(subject_.limits["slack"] + (subject_.limits["tolerance"] * real(cpu_time)));
    const uint64_t least = seen.throttles > 0 ? 0 : above(cpu_time, allowed);
    const uint64_t most = on_cpu + allowed;
    const JsonValue metrics = {{"count", count},
                               {"cpu_time", cpu_time},
                               {"stolen_at_most", on_cpu - cpu_time},
                               {"count_to_cpu_time", share(count, cpu_time)},
                               {"throttles", seen.throttles}};
    const std::string reason = fmt::format(
        "the {}clock counted {:.3f} times the thread's CPU time of {} ({:.3f} to {:.3f} allowed)",
        seen.throttles > 0 ? "throttled " : "", share(count, cpu_time),
        duration_text(real(cpu_time)), share(least, cpu_time), share(most, cpu_time));
    if (count < least) return violated("clock-behind", reason, metrics);
    // Time that is stolen in the middle of a preemption is booked as waiting, yet perf counts it.
    // It is in the time enabled too, which task-clock can never pass.
    if (subject_.attr().is_software(abi::software::kTaskClock))
      awake = std::min(awake, reading.enabled);
    const bool preempted = subject_.model.total(&Work::preemptions) > 0;
    if (count > (preempted ? std::max(most, awake + allowed) : most))
      return violated("clock-ahead", reason, metrics);
    if (count > most ||
        real(above(most, cpu_time)) > subject_.limits["most_stolen"] * real(cpu_time)) {
      return undecided("too much time was stolen, or too little used, to judge: " + reason,
                       "run on a quieter machine, or with a longer workload", metrics);
    }
    return holds(reason, metrics);
  }

 private:
  Subject subject_;
};

std::vector<Capture> plant_in_clock(const Event& event, double scale) {
  constexpr uint64_t kTime = 100'000'000;
  Synthetic made(event, 0);
  made.work(0, kTime, whole(kTime * scale));
  return {made.capture()};
}

}  // namespace

CheckType clock_time_check() {
  using enum LimitSpec::Unit;
  return {.name = "clock-time",
          .hurts = "readers of cpu-clock and task-clock, such as perf stat",
          .gauge = Gauge{"count_to_cpu_time", "tolerance", 1},
          .invariant =
              "A clock event meets the thread's CPU time, and a throttled one never exceeds it.",
          .source =
              "perf_event_open(2), PERF_COUNT_SW_CPU_CLOCK and PERF_COUNT_SW_TASK_CLOCK: an event "
              "on a task "
              "counts while the task runs.",
          .shapes = {"clock-behind", "clock-ahead"},
          .limits = {{"tolerance", kShare, "share by which the count may miss the CPU time"},
                     {"slack", kNanoseconds, "and the time on top"},
                     {"most_stolen",
                      LimitSpec::Unit::kShare,
                      "a run is not judged if the count may pass the CPU time by more of it",
                      {},
                      false}},
          .understands = built_in_workloads(),
          .lacks =
              [](const Model& model) {
                return unless(kind_of(model.attr()) == Kind::kClock && !model.follows_children(),
                              "cpu-clock or task-clock, on one task");
              },
          .make = make_check<ClockTime>,
          .needs_samples = false,
          .least_effects = {{"count_to_cpu_time", 0.05}},
          .faults = {{"slow the clock",
                      "share",
                      1e-3,
                      0.2,
                      {Kind::kClock},
                      [](const Event& event, const Limits&, double size) {
                        return plant_in_clock(event, 1 - size);
                      }},
                     {"speed the clock up",
                      "share",
                      1e-3,
                      0.2,
                      {Kind::kClock},
                      [](const Event& event, const Limits&, double size) {
                        return plant_in_clock(event, 1 + size);
                      }}}};
}

}  // namespace pmucheck
