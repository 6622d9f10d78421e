#include "oracle/checks/tracepoints.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

void judge_read(const Subject& subject, const Step& step, const Reading& before,
                const Reading& after, const std::string& where, Mismatches& found) {
  found.unless(after.value >= before.value || step.resets, "count-goes-back",
               "{} the count falls from {} to {}", where, grouped(before.value),
               grouped(after.value));
  found.unless(after.enabled >= before.enabled && after.running >= before.running, "wrong-time",
               "{} time_enabled goes from {} to {} and time_running from {} to {}", where,
               grouped(before.enabled), grouped(after.enabled), grouped(before.running),
               grouped(after.running));
  constexpr uint64_t kTimes = abi::format::kTimeEnabled | abi::format::kTimeRunning;
  if ((subject.attr().read_format & kTimes) != kTimes) return;
  // An inherited event on one CPU waits while its task is on another.
  const bool may_wait =
      waits_for_a_counter(subject) || subject.model.is_inherited() || step.in_force.replugged;
  found.unless(may_wait ? after.running <= after.enabled : after.running == after.enabled,
               "wrong-time", "{} time_running is {} and time_enabled {}", where,
               grouped(after.running), grouped(after.enabled));
  // A driver that misreads a wrap adds its counter's whole range, which is 2^32 or more. Energy is
  // the fastest of all events, at a few thousand units a nanosecond.
  constexpr double kLeastJump = 1U << 31, kMostPerNanosecond = 10'000;
  const uint64_t rise = above(after.value, before.value);
  const uint64_t time = above(after.running, before.running);
  found.unless(subject.kind() != Kind::kHardware ||
                   real(rise) < kLeastJump + (kMostPerNanosecond * real(time)),
               "count-jumps", "{} the count rises by {} in {}", where, grouped(rise),
               duration_text(real(time)));
  found.unless(after.running > 0 || after.value == 0 || may_be_about_another_task(subject.event()),
               {"wrong-time", {"counted-without-running"}},
               "{} the event counted {} with a time_running of 0", where, grouped(after.value));
}

/// The least time for which the workload's own task was on a CPU, by the scheduler's clock. That
/// and an event's times start and stop apart at each switch, so with switches only the time counts
/// in which the workload saw itself running.
uint64_t least_time_on_cpu(const Subject& subject, const Step& step) {
  constexpr uint64_t kShorterThanASwitch = 1 << 14;
  const Work& work = *step.work;
  if (work.blocks + work.preemptions == 0) return work.cpu_time;
  const uint64_t seen = time_seen_running({&step, 1}, kShorterThanASwitch).value_or(0);
  return whole(real(std::min(seen, work.cpu_time)) * (1 - subject.limits["clock_tolerance"]));
}

/// An event on one CPU is enabled wherever its task runs, and running only on that CPU.
void judge_time_of_each_cpu(const Subject& subject, const Step& step, uint64_t least,
                            const std::string& where, Mismatches& found) {
  const Model& model = subject.model;
  const std::vector<Reading> after = model.readings_by_target(&step);
  const std::vector<Reading> before =
      model.readings_by_target(step.index > 0 ? &model.steps()[step.index - 1] : nullptr);
  const uint64_t format = subject.attr().read_format;
  for (size_t i = 0; after.size() > 1 && i < std::min(after.size(), subject.run().cpus.size());
       ++i) {
    const uint32_t cpu = subject.run().cpus[i];
    const auto require = [&](uint64_t field, uint64_t Reading::* time, const char* name) {
      found.unless((format & field) == 0 || above(after[i].*time, before[i].*time) >= least,
                   "wrong-time", "{} {} on CPU {} goes from {} to {}, where at least {} are due",
                   where, name, cpu, grouped(before[i].*time), grouped(after[i].*time),
                   grouped(least));
    };
    // The kernel adds a child's time_enabled only for the CPUs that the child ran on.
    const bool is_everywhere = model.is_inherited()
                                   ? model.tasks_started() == 0 || step.work->tasks.empty()
                                   : model.counts_strangers();
    if (step.in_force.cpu == cpu || is_everywhere)
      require(abi::format::kTimeEnabled, &Reading::enabled, "time_enabled");
    if (step.in_force.cpu == cpu && !waits_for_a_counter(subject))
      require(abi::format::kTimeRunning, &Reading::running, "time_running");
  }
}

void judge_least_time(const Subject& subject, const Step& step, Mismatches& found) {
  // IOC_REFRESH lets the kernel disable the event in the middle of a step.
  if (name_of_time(subject) == nullptr || caused_in(subject.model, step).tasks.empty() ||
      step.in_force.overflows_left > 0 || subject.run().signal == Signal::kRearm)
    return;
  const std::string where = fmt::format("in {}, {}:", step.description, subject.event().name);
  const uint64_t before = time_in(subject, subject.model.reading_before(step));
  const uint64_t after = time_in(subject, step.reading);
  const uint64_t least = least_time_on_cpu(subject, step);
  found.unless(above(after, before) >= least, "wrong-time",
               "{} {} goes from {} to {}, while the task ran for {}", where, name_of_time(subject),
               grouped(before), grouped(after), grouped(least));
  if (step.in_force.replugged) return;
  // A CPU's event is enabled for as long as the step lasts, whether or not its task runs.
  const uint64_t lasted =
      whole(real(above(step.end, step.begin)) * (1 - subject.limits["clock_tolerance"]));
  judge_time_of_each_cpu(subject, step, subject.model.counts_strangers() ? lasted : least, where,
                         found);
}

Finding judge_reads(const Subject& subject, const Check::Seen& /*seen*/) {
  const Model& model = subject.model;
  Mismatches found;
  std::vector<Reading> before = model.readings_by_target(nullptr);
  for (const Step& step : model.steps()) {
    const std::vector<Reading> after = model.readings_by_target(&step);
    for (size_t i = 0; i < after.size(); ++i) {
      const std::string cpu =
          after.size() > 1 ? fmt::format(" on CPU {}", subject.run().cpus.at(i)) : "";
      judge_read(subject, step, before[i], after[i],
                 fmt::format("in {}, {}{}:", step.description, subject.event().name, cpu), found);
    }
    before = after;
    judge_least_time(subject, step, found);
  }
  // Only a late timer and a PMU's driver drop a sample before it reaches the ring.
  const auto is_exact = [](const Event& event) { return kind_of(event.attr) == Kind::kSoftware; };
  const Losses losses = losses_in(subject);
  found.unless(
      losses.claimed == losses.credited || !std::ranges::all_of(subject.run().events, is_exact),
      "wrong-losses", "the kernel counts {} samples as lost, though the ring had room",
      grouped(losses.claimed - losses.credited));
  const JsonValue metrics = {{"reads", uint64_t{model.steps().size() * before.size()}}};
  return found.finding(metrics).value_or(
      holds("in every read the count and the times have risen or stayed", metrics));
}

/// Two steps, after the second of which the count is lower by `fall` and time_running longer by
/// `overrun` than it can be.
std::vector<Capture> plant_in_readings(const Event& event, uint64_t fall, uint64_t overrun) {
  Synthetic made(event, 0);
  made.run().events[0].attr.read_format |= abi::format::kTimeEnabled | abi::format::kTimeRunning;
  made.work(0, 1000, 1000);
  made.work(1000, 2000, 1000 - fall).readings[0].running += overrun;
  return {made.capture()};
}

}  // namespace

CheckType readings_check() {
  return {
      .name = "readings",
      .hurts = "anyone who reads this event, and counts that are scaled by its times",
      .invariant =
          "On each CPU a count and its times never fall or jump, an event runs for as long as "
          "it is "
          "enabled and its tasks run, and only a full ring loses its samples.",
      .source = "perf_event_open(2), \"Reading results\".",
      .shapes = {"count-goes-back", "count-jumps", "wrong-time", "wrong-losses"},
      .limits = {{"clock_tolerance", kShare, "share by which two clocks' rates may differ"}},
      .understands = any_run(),
      .lacks = [](const Model& model) { return unless(!model.run().perf, "a run without perf"); },
      .make = make_check<CheckByFunction<judge_reads>>,
      .needs_samples = false,
      .reach = Reach::kAnyEvent,
      .on_every_trace = true,
      .faults = {
          {"lower the count", "events", 1, 1, kAnyKind,
           [](const Planting& in) { return plant_in_readings(in.event, whole(in.size), 0); }},
          {"run while disabled", "ns", 1, 1, kAnyKind,
           [](const Planting& in) { return plant_in_readings(in.event, 0, whole(in.size)); }},
          {"add a counter's range", "events", 1, 0x1p32, kOnHardware,
           [](const Planting& in) { return plant_in_readings(in.event, -whole(in.size), 0); }}}};
}

}  // namespace pmucheck
