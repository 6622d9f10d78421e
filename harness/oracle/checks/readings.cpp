// Counts and times never fall, and an event runs only while it is enabled.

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
  found.unless(after.running > 0 || after.value == 0, {"wrong-time", {"counted-without-running"}},
               "{} the event counted {} with a time_running of 0", where, grouped(after.value));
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
  }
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
  return {.name = "readings",
          .hurts = "anyone who reads this event, and counts that are scaled by its times",
          .invariant =
              "On each CPU a count and its times never fall, and an event runs only while it is "
              "enabled.",
          .source = "perf_event_open(2), \"Reading results\".",
          .shapes = {"count-goes-back", "wrong-time"},
          .understands = any_run(),
          .make = make_check<CheckByFunction<judge_reads>>,
          .needs_samples = false,
          .reach = Reach::kAnyEvent,
          .on_every_trace = true,
          .faults = {
              {"lower the count", "events", 1, 1, kAnyKind,
               [](const Planting& in) { return plant_in_readings(in.event, whole(in.size), 0); }},
              {"run while disabled", "ns", 1, 1, kAnyKind,
               [](const Planting& in) { return plant_in_readings(in.event, 0, whole(in.size)); }}}};
}

}  // namespace pmucheck
