// Counts and times never fall, and an event runs only while it is enabled.

#include "oracle/examine/mismatches.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class Readings final : public CountingCheck {
 public:
  using CountingCheck::CountingCheck;

  Finding finish(const Seen& /*seen*/) override {
    const Model& model = subject_.model;
    std::vector<Reading> before = model.readings_by_target(nullptr);
    for (const Step& step : model.steps()) {
      const std::vector<Reading> after = model.readings_by_target(&step);
      for (size_t i = 0; i < after.size(); ++i) {
        const std::string cpu =
            after.size() > 1 ? fmt::format(" on CPU {}", subject_.run().cpus.at(i)) : "";
        judge(step, before[i], after[i],
              fmt::format("in {}, {}{}:", step.description, subject_.event().name, cpu));
      }
      before = after;
    }
    const JsonValue metrics = {{"reads", uint64_t{model.steps().size() * before.size()}}};
    return found_.finding(metrics).value_or(
        holds("in every read the count and the times have risen or stayed", metrics));
  }

 private:
  void judge(const Step& step, const Reading& before, const Reading& after,
             const std::string& where) {
    found_.unless(after.value >= before.value || step.resets, "count-goes-back",
                  "{} the count falls from {} to {}", where, grouped(before.value),
                  grouped(after.value));
    found_.unless(after.enabled >= before.enabled && after.running >= before.running, "wrong-time",
                  "{} time_enabled goes from {} to {} and time_running from {} to {}", where,
                  grouped(before.enabled), grouped(after.enabled), grouped(before.running),
                  grouped(after.running));
    constexpr uint64_t kTimes = abi::format::kTimeEnabled | abi::format::kTimeRunning;
    if ((subject_.attr().read_format & kTimes) != kTimes) return;
    // An inherited event on one CPU waits while its task is on another.
    const bool may_wait =
        waits_for_a_counter(subject_) || subject_.model.is_inherited() || step.in_force.replugged;
    found_.unless(may_wait ? after.running <= after.enabled : after.running == after.enabled,
                  "wrong-time", "{} time_running is {} and time_enabled {}", where,
                  grouped(after.running), grouped(after.enabled));
    found_.unless(after.running > 0 || after.value == 0,
                  {"wrong-time", {"counted-without-running"}},
                  "{} the event counted {} with a time_running of 0", where, grouped(after.value));
  }

  Mismatches found_;
};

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
          .lacks = [](const Model&) { return std::string(); },
          .make = make_check<Readings>,
          .needs_samples = false,
          .reach = Reach::kAnyEvent,
          .on_every_trace = true,
          .faults = {{"lower the count", "events", 1, 1, all_kinds(),
                      [](const Event& event, const Limits&, double size) {
                        return plant_in_readings(event, whole(size), 0);
                      }},
                     {"run while disabled", "ns", 1, 1, all_kinds(),
                      [](const Event& event, const Limits&, double size) {
                        return plant_in_readings(event, 0, whole(size));
                      }}}};
}

}  // namespace pmucheck
