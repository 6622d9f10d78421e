// Counts, times and samples meet work whose size is known, and not another counter, which could
// share their fault.

#include "oracle/checks/known_work/parts.h"
#include "oracle/examine/synthetic.h"

namespace pmucheck {
namespace {

class KnownWork final : public Check {
 public:
  explicit KnownWork(const Subject& subject)
      : Check(subject),
        model_(subject.model),
        event_(model_.run().events[model_.event()].name),
        samples_(subject, named(), found_) {}

  void on_sample(const Sample& sample) override { samples_.add(sample); }
  void on_raw(const RawRecord& record) override { samples_.add(record); }

  Finding finish(const Seen& seen) override {
    for (const Step& step : model_.steps()) {
      if (step.is_sampled() && step.in_force.overflows_left > caused_in(model_, step).total())
        return undecided(
            step.description + " may not use up the overflows of the refresh before it",
            "refresh for fewer");
    }
    const auto& perf = model_.run().perf;
    // perf adds events of its own, for the side band or for another core PMU.
    if (perf && model_.event() >= perf->asked.size()) return holds("", JsonValue::object());
    const uint64_t events = perf ? judge_printed_counts(subject_, named(), found_)
                                 : judge_readings(subject_, named(), found_);
    const uint64_t samples = samples_.judge();
    if (model_.event() == 0) judge_delivery();
    const JsonValue metrics = {{"events_due", events},
                               {"samples_due", samples},
                               {"samples", seen.samples},
                               {"lost", seen.lost}};
    if (const auto finding = found_.finding(metrics)) return *finding;
    const bool excludes = std::ranges::any_of(model_.steps(), [&](const Step& step) {
      const bool is_filtered =
          step.work != nullptr && step.in_force.filtered_out && model_.run().perf;
      return caused_in(model_, step).unseen > 0 || step.bpf.runs > step.bpf.kept || is_filtered;
    });
    // A dummy is there for its ring.
    if (events + samples == 0 && !excludes &&
        (model_.run().events.size() == 1 || !model_.attr().is_software(abi::software::kDummy)))
      return undecided("no step gives " + named() + " a known number of events",
                       "add a workload that causes it, with a 'count'", metrics);
    if (perf) {
      return holds(
          samples > 0 || model_.attr().sample_period > 0
              ? fmt::format("every step has its samples in perf's file; {} were due",
                            grouped(samples))
              : fmt::format("perf stat's count meets the {} events of known work", grouped(events)),
          metrics);
    }
    return holds(fmt::format("every step meets its known work; {} events and {} samples were due",
                             grouped(events), grouped(samples)),
                 metrics);
  }

 private:
  [[nodiscard]] std::string named() const {
    const Run& run = model_.run();
    return (run.perf ? run.perf->asked : run.events).size() == 1
               ? event_
               : fmt::format("event {} ({})", model_.event(), event_);
  }

  void judge_delivery() {
    const bool signals = model_.run().signal != Signal::kNone;
    bool execs = false;
    for (const Step& step : model_.steps()) {
      if (step.exit && model_.attr().sample_period > 0 && !model_.run().system_wide) {
        found_.unless(!step.exit->hung_up_before, "wrong-hangup",
                      "poll(2) gives POLLHUP while the task lives");
        found_.unless(!step.exit->hung_up_after || !step.exit->leaves_a_child, "wrong-hangup",
                      "poll(2) gives POLLHUP while a child that inherited the event lives");
        found_.unless(step.exit->hung_up_after || model_.tasks_started() > 0, "wrong-hangup",
                      "poll(2) gives no POLLHUP when the task has exited");
      }
      if (!step.execs || !signals) continue;
      execs = true;
      // Surprising, and relied on: an exec keeps the event and its owner, and resets the handler.
      const bool is_due = step.in_force.enabled &&
                          step.work->known.count >= model_.attr().sample_period &&
                          counts(model_.run().events[0], step.work->known);
      found_.unless(step.killed_by_overflow ? step.in_force.enabled : !is_due, "wrong-signals",
                    "in {}, an overflow signal {} the new program", step.description,
                    step.killed_by_overflow ? "of a removed event killed" : "did not reach");
    }
    if (!signals || execs) return;
    const Row row = Ledger(subject_, Against::kKnownWork).signalled();
    const Settlement settled = settle(row);
    found_.add(
        settled,
        {settled.is_short ? "wrong-signals" : "signals-extra", signs_of_signals(subject_, settled)},
        fmt::format("{} overflow signals came, where {} are due", grouped(row.seen),
                    row.bounds().text()));
  }

  const Model& model_;
  std::string event_;
  Mismatches found_;
  KnownSamples samples_;
};

std::string lacking_for_known_work(const Model& model) {
  const Run& run = model.run();
  for (const Event& event : run.perf ? run.perf->asked : run.events) {
    const Attr& attr = event.attr;
    const bool in_kernel = attr.is_software(abi::software::kContextSwitches) ||
                           attr.is_software(abi::software::kMigrations) ||
                           (!attr.probe.empty() && source_of(event) == Source::kSyscall);
    if (attr.has(abi::flag::kFreq)) return "a 'period' or none, and no 'frequency'";
    if (kind_of(attr) == Kind::kHardware && attr.sample_period > 0)
      return "a hardware event to only count";
    if (in_kernel && attr.has(abi::flag::kExcludeKernel)) return "kernel mode for " + event.name;
    if (attr.has(abi::flag::kExcludeUser) && source_of(event) != Source::kFault &&
        source_of(event) != Source::kInstruction)
      return "user mode for " + event.name;
  }
  const auto has = [&](auto test) { return std::ranges::any_of(model.steps(), test); };
  if (has([](const Step& step) { return step.in_force.overflows_left > 0; }) &&
      (model.attr().sample_period != 1 || run.events.size() > 1))
    return "one event and 'period: 1' for the step refresh";
  if (run.events.size() > 1 && has([](const Step& step) { return step.toggled_by_exec; }))
    return "one event, if an exec enables or removes it";
  return unless(
      run.signal != Signal::kRearm && (run.signal == Signal::kNone ||
                                       (run.events.size() == 1 && model.attr().sample_period > 0)),
      "one sampling event for a 'signal', and not 'rearm'");
}

/// 1,000 events of known work, of which `uncounted` are not counted and `unsampled` not sampled.
std::vector<Capture> plant_in_known_work(Event event, double uncounted, double unsampled) {
  const Kind kind = kind_of(event.attr);
  const uint64_t scale = kind == Kind::kSoftware ? 1 : 1'000'000;
  if (kind == Kind::kHardware) event.attr.config = abi::hardware::kInstructions;
  Synthetic made(event, kind == Kind::kHardware ? 0 : scale);
  Mark& mark = made.steady(1000, scale, [&](uint64_t i, uint64_t time) {
    if (kind != Kind::kHardware && !is_hit(unsampled, i)) made.sample(time);
  });
  mark.work->known = {source_of(event), 1000 * scale, 0, true};
  mark.readings[0].value -= whole(uncounted * real(1000 * scale));
  return {made.capture()};
}

}  // namespace

CheckType known_work_check() {
  return {
      .name = "known-work",
      .hurts = "anyone who counts or samples this event",
      .invariant =
          "In each step every event counts, times and samples the work that its tasks are known to "
          "have done, as the ioctls before that step leave it.",
      .source =
          "perf_event_open(2): pid and cpu, inherit, enable_on_exec, read_format, and the ioctls.",
      .shapes = {"count-short", "count-excess", "counts-while-off", "not-reset", "wrong-time",
                 "samples-short", "samples-excess", "wrong-task", "wrong-id", "wrong-read",
                 "no-read-record", "wrong-losses", "no-wakeup", "wrong-hangup", "wrong-signals",
                 "signals-extra", "count-missing", "wrong-table"},
      .limits = with_ledger_limits(
          {{"stray_instructions", kCount, "instructions of a task around its loop"},
           {"instruction_tolerance", kShare,
            "share by which a counter may miss a loop's instructions"},
           {"scaling_error", kShare,
            "share by which the pace of work may differ while a multiplexed event is off"},
           {"widest_issue", kCount, "instructions that a cycle can retire"},
           {"clock_tolerance", kShare, "share by which the rates of two clocks may differ"}}),
      .understands = {passive_operations() |
                          operations<op::Exec, op::Disable, op::Toggle, op::ToggleOwned, op::Reset,
                                     op::Refresh, op::SetFilter, op::PauseOutput, op::SetOutput,
                                     op::MoveBreakpoint, op::JoinCgroup, op::Replug, op::ReadPage,
                                     op::Exit, op::SetOpen>(),
                      "it holds each step against one period, and expects every call to succeed",
                      true},
      .lacks = lacking_for_known_work,
      .make = make_check<KnownWork>,
      .needs_samples = false,
      .reach = Reach::kEveryEvent,
      .allows_drops = true,
      .faults = {{"drop samples", "share", 1e-3, 0.2, kOffHardware,
                  [](const Planting& in) { return plant_in_known_work(in.event, 0, in.size); }},
                 {"count too few", "share", 1e-3, 0.2, kOffClocks,
                  [](const Planting& in) { return plant_in_known_work(in.event, in.size, 0); }}}};
}

}  // namespace pmucheck
