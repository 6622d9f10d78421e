// The programs of the counting checks. Each picks the rows that its check picks.

#include "oracle/checks/registry.h"
#include "oracle/ledger/causes.h"
#include "scenario/running.h"
#include "tools/reproduce/printing.h"

namespace pmucheck {
namespace {

constexpr const char* kShortOfSamples =
    "samples-short step-short unexplained-shortfall overflows-missing";

/// Names the disturbances that excused() has to measure for this event.
void note_causes(Printing& out, const Subject& subject) {
  const Run& run = out.run();
  if (waits_for_a_counter(subject)) out.traits.insert("needs_counter");
  if (subject.kind() == Kind::kClock) out.traits.insert("by_timer");
  if (subject.kind() != Kind::kHardware) return;
  if (run.reference && (run.self_monitoring || run.system_wide) &&
      !subject.attr().has(abi::flag::kExcludeKernel))
    out.traits.insert("counts_the_calls");
  if (const uint64_t dead_time = whole(subject.limits.or_zero("dead_time")); dead_time > 0) {
    out.macros.emplace("DEAD_TIME", std::to_string(dead_time));
    out.traits.insert("DEAD_TIME");
  }
  if (run.least_period > 0) out.traits.insert("in_batches");
}

void expect_samples(Printing& out, size_t event, std::optional<size_t> step, Against against,
                    bool judges_excess = true) {
  const Subject subject = out.prediction.subject(event);
  if (subject.attr().has(abi::flag::kFreq) && subject.kind() != Kind::kClock)
    throw NotReproducible("the number of samples at a frequency");
  const CBounds bounds = out.prediction.bounds(event, step, [&](const Subject& of, const Step* in) {
    return Ledger(of, against).written(in);
  });
  note_causes(out, subject);
  std::string count = fmt::format("RISE({}, value)", event);
  if (against == Against::kKnownWork) {
    if (subject.kind() == Kind::kClock) count = "job->cpu_ns";
    if (subject.model.counts_strangers()) out.traits.insert("own_samples_only");
  } else if (out.prediction.goes_by_reference(event, step)) {
    count = out.traits.contains("needs_counter") ? "events_beside(" + std::to_string(event) + ")"
                                                 : "RISE(REFERENCE, value)";
  }
  const uint64_t period = Ledger(subject).period(step ? &out.step(*step, event) : nullptr);
  if (bounds.has_periods) out.add("periods = {} / {};", count, period);
  if (bounds.least != "0" && bounds.least != "1") out.traits.insert("shows_shortfall");
  out.add("expect_samples({}, {}, {}, {}, {});", event, count, period, bounds.least,
          judges_excess ? bounds.most : "ANY");
}

void expect_count(Printing& out, size_t event, size_t step) {
  const CBounds bounds = out.prediction.bounds(event, step, [](const Subject& of, const Step* in) {
    return Ledger(of, Against::kKnownWork).counted(*in);
  });
  if (bounds.least == "0" && bounds.most == "ANY") return;
  if (waits_for_a_counter(out.prediction.subject(event))) out.traits.insert("needs_counter");
  out.add("expect_count({}, {}, {});", event, bounds.least, bounds.most);
}

void require_shortfall_shown(Printing& out) {
  if (!out.original.shape.empty() && out.wants(kShortOfSamples) &&
      !out.traits.contains("shows_shortfall"))
    throw NotReproducible("a shortfall that the ledger bounds only by what a run measures");
}

void expect_reset(Printing& out, size_t event, size_t index) {
  const Subject subject = out.prediction.subject(event);
  // IOC_RESET leaves what exited children have handed back.
  const bool has_reaped =
      subject.attr().has(abi::flag::kInherit) &&
      std::ranges::any_of(subject.model.steps().first(index), [](const Step& each) {
        return each.work != nullptr && !each.work->tasks_stay &&
               (!each.work->tasks.empty() || each.execs);
      });
  const Step& step = out.step(index, event);
  if (has_reaped || (subject.model.counts_strangers() && !caused_in(subject.model, step).silent))
    return;
  const Range since = Ledger(subject, Against::kKnownWork).counted(step).bounds();
  if (out.run().self_monitoring && since.most == Range::kAny) return;
  out.add("expect(\"the count after IOC_RESET\", after[{}].value, 0, {});", event,
          out.run().self_monitoring ? since.most : 0);
}

void expect_delivery(Printing& out, size_t index) {
  const Model& model = out.first().model;
  const Step& step = out.step(index);
  if (step.exit && model.attr().sample_period > 0 && !out.run().system_wide) {
    out.add("expect(\"POLLHUP while the task lives\", hung_up_early, 0, 0);");
    out.add("expect(\"POLLHUP after its exit\", hung_up(), {:d}, {:d});",
            model.tasks_started() == 0, !step.exit->leaves_a_child);
  }
  if (step.woke && model.attr().has(abi::flag::kWatermark) && !model.follows_children())
    out.add("expect_wakeup(woken, 0);");
  if (!step.execs || out.run().signal == Signal::kNone) return;
  const bool is_due = step.in_force.enabled &&
                      step.work->known.count >= model.attr().sample_period &&
                      counts(out.run().events[0], step.work->known);
  out.add(
      "expect(\"deaths of the new program by a signal\", WIFSIGNALED(child_status), {:d}, {:d});",
      is_due, step.in_force.enabled);
}

void expect_known_work(Printing& out, size_t index) {
  const bool may_be_killed = out.step(index).execs && out.run().signal != Signal::kNone;
  for (size_t event = 0; event < out.run().events.size() && !may_be_killed; ++event) {
    const Step& step = out.step(index, event);
    if (step.resets) expect_reset(out, event, index);
    if (step.work == nullptr) {
      // A count can jump where the event is switched on or off, with no work in the step.
      const bool is_switched = step.in_force.enabled !=
                               out.prediction.subject(event).model.in_force_before(step).enabled;
      if (is_switched && !step.resets && out.original.shape == "count-excess")
        expect_count(out, event, index);
      continue;
    }
    if (out.wants("count-short count-excess counts-while-off")) expect_count(out, event, index);
    if (takes_samples(out.run().events[event].attr) && out.wants("samples-short samples-excess"))
      expect_samples(out, event, index, Against::kKnownWork);
  }
  if (out.run().signal != Signal::kNone && out.first().model.tasks_started() > 0 &&
      out.step(index).work != nullptr) {
    const CBounds written = out.prediction.bounds(0, index, [](const Subject& of, const Step* in) {
      return Ledger(of, Against::kKnownWork).written(in);
    });
    if (!written.has_periods) out.add("certain_samples += {};", written.least);
  }
  if (out.wants("wrong-time") && !may_be_killed) expect_times(out, index);
  expect_delivery(out, index);
}

void expect_signals(Printing& out, Against against) {
  const CBounds bounds = out.prediction.bounds(
      0, std::nullopt, [](const Subject& of, const Step*) { return Ledger(of).signalled(); });
  const Subject first = out.first();
  const bool may_share = out.run().signal == Signal::kSigtrap &&
                         !first.attr().has(abi::flag::kExcludeKernel) &&
                         source_of(first.event()) != Source::kSyscall;
  // A task that exits can overflow after its last chance to take a signal.
  const std::string least =
      against == Against::kKnownWork && first.model.tasks_started() > 0
          ? fmt::format("{0} < certain_samples ? {0} : certain_samples", bounds.least)
          : bounds.least;
  const bool pauses = std::ranges::any_of(first.model.steps(),
                                          [](const Step& each) { return each.in_force.paused; });
  out.add("periods = samples_so_far + after[0].lost;");
  out.add("expect(\"overflow signals\", job->signals, {}, {});", may_share ? "periods > 0" : least,
          first.model.writes_side_band() || pauses ? "ANY" : bounds.most);
}

/// A paused ring counts each record as lost.
void expect_paused_losses(Printing& out) {
  const Subject first = out.first();
  Range paused{0, 0};
  for (const Step& step : first.model.steps()) {
    if (!step.in_force.paused || step.work == nullptr) continue;
    const Range due = Ledger(first, Against::kKnownWork).overflowed(&step).bounds();
    paused = {paused.least + due.least, plus(paused.most, due.most)};
  }
  if (paused.least > 0 && out.run().events.size() == 1 && !first.model.follows_children() &&
      (first.attr().read_format & abi::format::kLost) != 0) {
    out.add("expect(\"the lost count of a read\", after[0].lost, {}, ANY);", paused.least);
    out.add("expect(\"the losses in LOST records\", lost_so_far, {}, ANY);", paused.least);
  } else if (!out.original.shape.empty()) {
    throw NotReproducible("the losses of a ring that is not paused");
  }
}

void end_known_work(Printing& out) {
  const bool execs = std::ranges::any_of(out.first().model.steps(), &Step::execs);
  if (out.run().signal != Signal::kNone && !execs) expect_signals(out, Against::kKnownWork);
  if (out.wants("wrong-losses")) expect_paused_losses(out);
  require_shortfall_shown(out);
}

bool shows_gaps(const Printing& out) {
  return out.first().kind() == Kind::kHardware
             ? out.wants("gap wrong-period")
             : out.first().kind() == Kind::kSoftware && out.wants("gap");
}

void prepare_continuity(Printing& out) {
  if (out.original.shape == "gap" &&
      (!shows_gaps(out) || out.run().rivals > 0 || out.first().model.follows_children()))
    throw NotReproducible("a gap that stalls, rivals or children can explain");
  if (!shows_gaps(out)) return;
  out.macros["PERIOD_SLACK"] =
      std::to_string(std::max(whole(out.first().limits["period_slack"]), out.run().least_period));
  out.add("each_sample = note_gap;");
}

void expect_continuity(Printing& out, size_t index) {
  const Step& step = out.step(index);
  if (step.work == nullptr) return;
  const Subject first = out.first();
  if (step.in_force.enabled && first.kind() != Kind::kSoftware && out.run().rivals == 0)
    out.add("expect(\"its count and its samples\", RISE(0, value) + tally.samples[0], {}, ANY);",
            out.run().system_wide || !waits_for_a_counter(first) ? "1" : "!share_off_pmu(0)");
  if (first.kind() == Kind::kSoftware && step.in_force.enabled &&
      Ledger(first).counted(step).due.least > 0)
    out.add("expect(\"its count\", RISE(0, value), 1, ANY);");
  expect_samples(out, 0, index, Against::kReference);
  for (size_t event = 1; event < out.run().events.size(); ++event) {
    const Model& other = out.prediction.subject(event).model;
    if (takes_samples(other.attr()) && find_check("continuity")->lacks(other).empty())
      expect_samples(out, event, index, Against::kReference);
  }
  if (!shows_gaps(out) || !step.in_force.enabled) return;
  if (first.attr().samples(abi::sample::kRead) && out.run().rivals == 0 &&
      !step.in_force.drops_records())
    out.add(
        "expect(\"the largest gap\", largest_gap, 0, tally.lost ? ANY : LIMIT_largest_gap * {});",
        step.in_force.period);
  // A batch that IOC_PERIOD drains is stamped with the new period.
  const bool may_have_next = out.run().least_period > 0 && ends_with_a_stop(out.run(), index);
  if (first.kind() == Kind::kHardware && first.attr().samples(abi::sample::kPeriod) &&
      !may_have_next)
    out.add("expect(\"samples with another PERIOD\", other_periods, 0, 0);");
}

void end_sample_count(Printing& out) {
  const Subject first = out.first();
  uint64_t caused = 0;
  for (const Step& step : first.model.steps()) {
    const Workload* workload = workload_of(out.run().marks[step.index].operation);
    if (workload != nullptr && (*workload)["ms"] == 0)
      caused += Ledger(first).counted(step).due.least;
  }
  if (first.kind() == Kind::kSoftware && caused > 0)
    out.add("expect(\"the reference's count\", after[REFERENCE].value, {}, ANY);", caused);
  expect_samples(out, 0, std::nullopt, Against::kReference);
  require_shortfall_shown(out);
}

void end_loss_accounting(Printing& out) {
  if (!out.original.reads_losses) throw NotReproducible("losses, without PERF_FORMAT_LOST");
  const CBounds bounds = out.prediction.bounds(
      0, std::nullopt, [](const Subject& of, const Step*) { return Ledger(of).overflowed(); });
  const Subject first = out.first();
  note_causes(out, first);
  const uint64_t period = Ledger(first).period();
  out.add("periods = after[REFERENCE].value / {};", period);
  out.add("tally.samples[0] += after[0].lost; /* Each loss stands for a sample, */");
  out.add("tally.lost = tally.was_full = after[0].lost = 0; /* and so excuses nothing. */");
  // THROTTLE records are lost with the samples, and counted with them.
  if (first.kind() != Kind::kSoftware)
    out.add("if (tally.throttles)\n\t\tskip(\"losses cannot be told from throttling\");");
  out.add("expect_samples(0, after[REFERENCE].value, {}, {}, {});", period, bounds.least,
          first.model.writes_side_band() ? "ANY" : bounds.most);
}

void end_clock_time(Printing& out) {
  const Subject clock = out.first();
  const std::string apart = "LIMIT_tolerance * job->cpu_ns + LIMIT_slack";
  out.add("count = {};", apart);
  out.add(
      "expect(\"nanoseconds, by the task's CPU time\", after[0].value,\n\t       {}job->cpu_ns - "
      "count,\n"
      "\t       now_ns(CLOCK_MONOTONIC) - step_began + count);",
      clock.attr().sample_period > 0 ? "tally.throttles ? 0 : " : "");
}

}  // namespace

void expect_times(Printing& out, size_t index) {
  for (size_t event = 0; event < out.run().events.size(); ++event) {
    const Subject subject = out.prediction.subject(event);
    const Step& step = out.step(index, event);
    constexpr uint64_t kTimes = abi::format::kTimeEnabled | abi::format::kTimeRunning;
    const bool is_read_with_leader =
        (subject.attr().read_format & abi::format::kGroup) != 0 && subject.event().leader != event;
    if (step.work == nullptr || step.execs || is_read_with_leader ||
        (subject.attr().read_format & kTimes) != kTimes)
      continue;
    const Caused caused = caused_in(subject.model, step);
    const bool is_off = !step.in_force.enabled && !subject.model.in_force_before(step).enabled;
    const bool is_outside =
        step.in_force.outside_cgroup && caused.silent && step.work->tasks.empty();
    const bool is_throughout = !caused.tasks.empty() && step.in_force.overflows_left == 0 &&
                               out.run().signal != Signal::kRearm;
    const Workload& workload = *workload_of(out.run().marks[index].operation);
    const uint64_t slept = workload.name == "sleep" && !subject.model.counts_strangers()
                               ? workload["count"] * workload["us"] * 1000
                               : 0;
    const bool may_wait =
        waits_for_a_counter(subject) || subject.model.is_inherited() || step.in_force.replugged;
    out.add("expect_times({}, {}, {}, {}, {:d});", event, is_throughout ? "job->cpu_ns" : "0",
            is_off || is_outside    ? "0"
            : out.run().system_wide ? "targets"
                                    : std::to_string(1 + subject.model.tasks_started()),
            slept, may_wait);
  }
}

std::vector<Expectations> ledger_expectations() {
  return {
      {"known-work",
       "count-short count-excess counts-while-off not-reset wrong-time samples-short "
       "samples-excess "
       "wrong-losses no-wakeup wrong-hangup wrong-signals signals-extra",
       nullptr, expect_known_work, end_known_work},
      {"known-work", "wrong-id wrong-task",
       [](Printing& out) { out.add("each_sample = note_id_and_task;"); }, nullptr,
       [](Printing& out) {
         out.add("expect_few_flagged(\"samples with a wrong id or task\", 0);");
         if (out.first().model.is_inherited() && out.first().attr().samples(abi::sample::kStreamId))
           out.add("expect_own_streams();");
       }},
      {"continuity", "step-silent step-short step-excess samples-while-disabled gap wrong-period",
       prepare_continuity, expect_continuity, require_shortfall_shown,
       [](Printing& out, size_t step) {
         if (shows_gaps(out) && out.step(step).work != nullptr)
           out.add("period_in_force = {}, largest_gap = other_periods = 0;",
                   out.step(step).in_force.period);
       }},
      {"sample-count", "unexplained-shortfall excess count-short silent plateau", nullptr, nullptr,
       end_sample_count},
      {"signal-count", "signals-missing signals-extra not-rearmed overflows-missing", nullptr,
       nullptr,
       [](Printing& out) {
         expect_samples(out, 0, std::nullopt, Against::kReference, false);
         expect_signals(out, Against::kReference);
         require_shortfall_shown(out);
       }},
      {"wakeup", "no-wakeup early-wakeup", nullptr,
       [](Printing& out, size_t step) {
         if (out.step(step).woke) out.add("expect_wakeup(woken, 1);");
       }},
      {"loss-accounting", "losses-uncounted losses-overcounted", nullptr, nullptr,
       end_loss_accounting},
      {"clock-time", "clock-behind clock-ahead", nullptr, nullptr, end_clock_time},
      {"data-address", "wrong-data-address",
       [](Printing& out) { out.add("each_sample = note_data_address;"); },
       [](Printing& out, size_t index) {
         const Step& step = out.step(index);
         if (step.work == nullptr || step.in_force.period != 1 ||
             !find_workload(step.name)->names_data)
           return;
         const CBounds touched = out.prediction.bounds(
             0, index, [](const Subject& of, const Step* in) { return Ledger(of).counted(*in); });
         out.add(
             "expect(\"samples in the memory that was touched\", in_touched_memory, {} - "
             "tally.lost, ANY);",
             touched.least);
         out.add("in_touched_memory = 0;");
       }}};
}

}  // namespace pmucheck
