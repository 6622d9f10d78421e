// Why a count and its samples can differ on any kind of event.

#include "oracle/ledger/causes.h"
#include "scenario/running.h"

namespace pmucheck {

Allowance cause::tolerance(const Span& span) {
  // An event that the kernel counts one by one meets its known work exactly.
  if (span.against == Against::kKnownWork && span.kind() == Kind::kSoftware) return {};
  const uint64_t most =
      whole(span.limit("slack") + (span.limit("tolerance") * real(span.row.left())));
  return {"tolerance", Basis::kLimit, most, most};
}

/// A task takes page faults and runs instructions of its own around the workload's.
Allowance cause::stray_events(const Span& span) {
  const Step& step = *span.step;
  const Source source = source_of(span.event());
  const bool is_exact = caused_in(span.model, step).silent || step.toggled_by_exec ||
                        (step.work != nullptr && step.in_force.overflows_left > 0);
  if (is_exact || (source != Source::kFault && source != Source::kInstruction)) return {};
  const uint64_t tasks = 1 + (step.work != nullptr ? step.work->tasks.size() : 0);
  return {"stray_events", Basis::kLimit, 0,
          whole(source == Source::kFault ? span.limit("stray_faults")
                                         : span.limit("stray_instructions") * real(tasks))};
}

Allowance cause::counter_error(const Span& span) {
  if (source_of(span.event()) != Source::kInstruction) return {};
  const uint64_t most = whole(span.limit("instruction_tolerance") * real(span.row.due.least));
  return {"counter_error", Basis::kLimit, most, most};
}

uint64_t tasks_with_instances(const Subject& subject, const Step* step) {
  if (!subject.model.is_inherited()) return 1;
  uint64_t started = 0;
  for (const Step& each : subject.model.steps()) {
    if (each.work == nullptr || (step != nullptr && each.index > step->index)) continue;
    if (step == nullptr || &each == step || each.work->tasks_stay)
      started += each.work->tasks.size();
  }
  // Only FORK records tell of the children of a program.
  return 1 + std::max(started, subject.tally.rings(step).forks);
}

/// Each instance can bring most of a period into a step, and take most of one away. IOC_PERIOD
/// drops what was counted towards the next overflow, and forces one.
Allowance cause::unfinished_periods(const Span& span) {
  const Run& run = span.run();
  // perf opens an event on every CPU, and the workload keeps to a few.
  const size_t targets = std::min(span.event().ids.size(), run.perf ? run.cpus.size() : SIZE_MAX);
  uint64_t instances = tasks_with_instances(span, span.step) * std::max<size_t>(targets, 1);
  if (span.step != nullptr) {
    const bool is_exact = span.period() == 1 && span.step->in_force.period_changes == 0;
    if (is_exact || span.ledger.events(span.step).most == 0) return {};
    return {"unfinished_periods", Basis::kLimit, instances - 1, instances};
  }
  if (const auto& sampled = span.records().instances)
    instances = std::max<uint64_t>(instances, sampled->size());
  if (!span.steps().empty()) instances *= 1 + span.steps().back().in_force.period_changes;
  if (span.period() == 1) return {};
  // The events of perf's command have begun their periods before the reference is opened.
  const bool began_earlier = run.perf && run.perf->starts_workload;
  return {"unfinished_periods", Basis::kLimit, instances - 1, began_earlier ? instances : 0};
}

/// An event is off from an overflow until its handler calls IOC_REFRESH. It misses the handler's
/// own page faults, and the workload's events if they follow each other faster than the signal
/// comes.
Allowance cause::rearming(const Span& span) {
  if (span.run().signal != Signal::kRearm) return {};
  uint64_t known = 0;
  for (const Step& step : span.steps()) known += span.ledger.counted(step).due.least;
  const uint64_t of_handler =
      source_of(span.event()) == Source::kFault
          ? std::min(above(span.events(), known), whole(span.limit("stray_faults")))
          : 0;
  // A context switch overflows as the task leaves, and it can be preempted before its handler runs.
  const double in_time = span.attr().is_software(abi::software::kContextSwitches)
                             ? span.limit("rearm_events")
                             : span.pace() * span.limit("rearm_time");
  const double each = std::min(in_time, span.limit("rearm_events"));
  const uint64_t missed = std::min(of_handler + (whole(each) * span.overflows()),
                                   above(span.events(), span.own().value));
  // A PMU that delivers batches is re-armed only after a drain, however late that comes.
  const bool delivers_batches = span.limit("slack_per_switch") > 0;
  return {"rearming",
          Basis::kMeasured,
          (missed + span.period() - 1) / span.period(),
          0,
          delivers_batches ? 0 : span.limit("most_by_claim"),
          "the event was off between an overflow and its handler's IOC_REFRESH",
          "use 'signal: overflow', or give the workload a 'gap'"};
}

/// A reference starts before a running event and stops after it, and meanwhile counts the kernel's
/// work of starting that event, and of delivering what it held.
Allowance cause::stopping(const Span& span) {
  const Run& run = span.run();
  if (span.against != Against::kReference || !span.model.has_reference() || !span.final_reading() ||
      span.kind() != Kind::kHardware || span.attr().has(abi::flag::kExcludeKernel) ||
      !(run.self_monitoring || run.system_wide))
    return {};
  const size_t first = span.steps().front().index;
  size_t last = span.steps().back().index;
  if (ends_with_a_stop(run, last)) ++last;
  const auto enabled_longer = [&](size_t step) {
    return above(run.marks[step].reference.value_or(Reading{}).enabled,
                 span.model.steps()[step].reading.enabled);
  };
  // The runner's own clock bounds what the two times claim.
  const Mark& stop = run.marks[last];
  const uint64_t calls = (first == 0 ? above(run.marks[0].begin, run.started) : 0) +
                         (stop.work ? 0 : above(stop.end, stop.begin));
  const uint64_t time =
      std::min(calls * (run.system_wide ? run.cpus.size() : 1),
               above(enabled_longer(last), first > 0 ? enabled_longer(first - 1) : 0));
  return {"stopping",
          Basis::kMeasured,
          whole(span.pace() * real(time)) / span.period(),
          0,
          span.limit("most_by_claim"),
          "starting and stopping the event took too much of the step",
          "use a longer workload, or :u"};
}

/// perf stat scales a count by time_enabled over time_running, as if the work kept one pace.
Allowance cause::scaling(const Span& span, double running_share) {
  if (span.kind() != Kind::kHardware) return {};
  const uint64_t most =
      whole(span.limit("scaling_error") * (1 - running_share) * real(span.row.due.least));
  return {"scaling", Basis::kLimit, most, most};
}

/// The count of a recording began and ended apart from it, or is that of another run.
Allowance cause::count_of_recording(const Span& span) {
  const Recorded& recorded = span.run().recorded;
  const uint64_t events = span.events();
  const uint64_t unsure = recorded.count_is_of_another_run
                              ? whole(span.limit("other_run_slack") +
                                      (span.limit("other_run_tolerance") * real(events)))
                              : recorded.count_slack;
  const uint64_t period = span.ledger.period(span.step);
  return {"count_of_recording", Basis::kLimit, (events / period) - (above(events, unsure) / period),
          ((events % period) + unsure) / period};
}

/// What a recording leaves open, and a case does not.
Allowance cause::unfit_recording(const Span& span) {
  constexpr const char* kDiagnose = "count and record in one run, with 'pmucheck diagnose'";
  const Run& run = span.run();
  if (run.is_of_a_case()) return {};
  const auto guess = [](const std::string& doubt, const char* remedy, uint64_t fewer,
                        uint64_t more) {
    return Allowance{"unfit_recording", Basis::kGuess, fewer, more, 0, doubt, remedy};
  };
  const uint64_t all = span.row.due.least;
  const bool other_run = run.recorded.count_is_of_another_run;
  const bool is_short = span.row.seen < all;
  if (is_short && other_run && span.tally.rings().forks > 0 && !span.model.follows_children()) {
    return guess("the count covers the workload's children, and the recording does not",
                 "record without --no-inherit and --per-thread, or use 'pmucheck diagnose'", all,
                 0);
  }
  if (!run.recorded.count_misfit.empty())
    return guess(run.recorded.count_misfit, kDiagnose, all, span.row.seen);
  if (is_short && !run.recorded.rewritten_by.empty())
    return guess(run.recorded.rewritten_by + " can have dropped samples", kDiagnose, all, 0);
  if (is_short && run.system_wide && span.kind() == Kind::kClock)
    return guess("an idle CPU owes no sample of a clock", "record a task, or busy CPUs", all, 0);
  if (is_short && span.limit("slack_per_switch") > 0) {
    return guess(
        "this PMU can start its period afresh at a schedule-in, and a file does not count those",
        "judge it with 'pmucheck run'", span.all_but_one(), 0);
  }
  if (!other_run && span.kind() == Kind::kSoftware) return {};
  const uint64_t most = whole(span.limit("recording_doubt") * real(all));
  return other_run ? guess("two runs can differ by as much", kDiagnose, most, most)
                   : guess("stalls and context switches cannot be told from a fault",
                           "judge this event with 'pmucheck run'", most, most);
}

}  // namespace pmucheck
