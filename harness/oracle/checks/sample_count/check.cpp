// Samples x period meets an independent count at each period, but for what is explained.

#include "oracle/checks/sample_count/sweep.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

Finding decide_period(const Subject& subject, const Row& row, const Settlement& settled,
                      const std::string& text, uint64_t allowed) {
  const Run& run = subject.run();
  const Ledger ledger(subject);
  if (subject.kind() == Kind::kSoftware && subject.records().periods_skipped > 0 &&
      !run.is_of_a_case()) {
    return undecided("the event counts a weight, such as nanoseconds, and not its samples",
                     "hold the sum of its periods against the count");
  }
  Mismatches found;
  uint64_t caused = 0;
  for (const Step& step : subject.model.steps()) caused += ledger.counted(step).due.least;
  found.unless(subject.kind() != Kind::kSoftware || ledger.events().least >= caused, "count-short",
               "the workload caused {} events and a counter saw only {}", grouped(caused),
               grouped(ledger.events().least));
  if (settled.is_short) {
    found.add(settled, "unexplained-shortfall",
              fmt::format("{}; {} unexplained allowed{}", text, grouped(allowed),
                          disbelieved_claims(subject)));
  } else {
    found.add(settled, {"excess", signs_of_excess(subject, nullptr, settled)},
              fmt::format("{}; {} more allowed", text, row.bounds().most - row.due.most));
  }
  if (const auto finding = found.finding({})) return *finding;
  if (run.rivals == 0 && was_multiplexed(subject, run.reference.value_or(Reading{}))) {
    return undecided("the PMU is busy: the events were multiplexed, so the count is no reference",
                     kFreeThePmu);
  }
  if (row.left() > allowed) return holds(text, {});
  Finding few =
      short_of_samples(text + ": too few to judge", "use a shorter period or a longer workload");
  few.foreseen = true;
  return few;
}

Finding judge_sample_count(const Subject& subject, const Check::Seen& seen) {
  const Ledger ledger(subject);
  const Row row = ledger.written();
  const Settlement settled = settle(row);
  SweptPeriod figures{ledger.period(), row.due.least, row.seen, above(row.due.least, row.seen)};
  std::map<std::string, JsonValue> metrics;
  for (const char* cause :
       {"below_least_period", "lost", "filtered", "throttled", "skid", "late_timer"})
    metrics[cause] = uint64_t{0};
  Strings parts;
  uint64_t allowed = 0;
  uint64_t most = 0;
  for (const Allowance& each : settled.allowances) {
    if (each.basis == Basis::kLimit) allowed += each.fewer;
    if (each.basis >= Basis::kLimit || each.used == 0 || !settled.is_short) continue;
    metrics[each.cause] = each.used;
    parts.push_back(fmt::format("{} {}", grouped(each.used), cause_text(each.cause)));
    figures.unexplained -= each.used;
    if (each.used > std::exchange(most, std::max(most, each.used))) figures.main_cause = each.cause;
  }
  if (figures.unexplained > most) figures.main_cause = "unexplained";
  if (figures.unexplained > 0) parts.push_back(grouped(figures.unexplained) + " unexplained");
  const std::string text = fmt::format(
      "at period {}, {} samples of {} expected{}", grouped(figures.period), grouped(row.seen),
      grouped(row.due.least), parts.empty() ? "" : " (" + join(parts, ", ") + ")");
  Finding finding = decide_period(subject, row, settled, text, allowed);
  finding.metrics = JsonValue(metrics).with({{"period", figures.period},
                                             {"reference", ledger.events().least},
                                             {"expected", row.due.least},
                                             {"observed", row.seen},
                                             {"throttles", seen.throttles},
                                             {"lost_claimed", losses_in(subject).claimed},
                                             {"unexplained", figures.unexplained},
                                             {"allowed", allowed}});
  finding.figures = figures;
  return finding;
}

/// A run that drops `dropped` of its samples and repeats `repeated` of them.
std::vector<Capture> plant_in_count(Event event, double dropped, double repeated) {
  constexpr uint64_t kSamples = 2000;
  constexpr uint64_t kPeriod = 1'000'000;
  // No workload watches for stalls here, so a clock is judged only if it samples every mode.
  if (kind_of(event.attr) == Kind::kClock) event.attr.flags &= ~abi::flag::kExcludeKernel;
  Synthetic made(event, kPeriod);
  for (uint64_t i = 0; i < kSamples; ++i) {
    if (!is_hit(dropped, i)) made.sample((i + 1) * kPeriod);
    if (is_hit(repeated, i)) made.sample((i + 1) * kPeriod);
  }
  made.work(0, kSamples * kPeriod, kSamples * kPeriod);
  return {made.capture()};
}

}  // namespace

CheckType sample_count_check() {
  return {.name = "sample-count",
          .hurts = "every profile of this event: its weights are off",
          .gauge = Gauge{"unexplained_share", "tolerance"},
          .invariant =
              "Samples x period meets an independent count at each period, but for what "
              "throttling, loss, skid, a late timer or the least period explains.",
          .source = "perf_event_open(2), sample_period: a sampling event overflows every N events.",
          .shapes = {"unexplained-shortfall", "excess", "count-short"},
          .limits = with_ledger_limits(
              {threshold("plateau_flatness", kShare,
                         "share by which the numbers of samples on a plateau may differ"),
               threshold("plateau_span", kCount,
                         "how many times as many samples must be expected at one end of a plateau"),
               threshold("longest_tick", kNanoseconds, "the tick, where it is not known"),
               threshold("other_run_tolerance", kShare,
                         "share by which another run's count may differ"),
               threshold("other_run_slack", kCount,
                         "events by which it may differ on top of that share"),
               threshold("recording_doubt", kShare,
                         "a recording that is off by up to this much more is not judged"),
               threshold("most_by_throttle", kShare,
                         "a recording that misses more samples to throttling is not judged"),
               threshold("throttled_speedup", kCount,
                         "how many times as fast a recorded workload may run while throttled")}),
          .understands = one_period_throughout(),
          .lacks = [](const Model& model) -> std::string {
            const Run& run = model.run();
            // The reference starts and stops a moment apart, in which other tasks cause events.
            if (run.system_wide && run.is_of_a_case() && kind_of(model.attr()) == Kind::kSoftware)
              return "a task, for an event that must be exact";
            const bool is_fixed = run.is_of_a_case() ? !model.attr().has(abi::flag::kFreq)
                                                     : period_in_effect(model.attr()) > 0;
            if (is_fixed && run.reference) return "";
            if (run.is_of_a_case()) return "a fixed period ('period: N')";
            // Only `diagnose` knows the tick of a recording.
            if (!is_fixed && (run.reference || run.tick > 0)) return "a fixed period (-c N)";
            if (run.tick > 0)
              return "in a way that lets a reference counter run, as the warning says";
            return std::string(is_fixed ? "" : "a fixed period (-c N) ") +
                   "under 'pmucheck diagnose', or give what 'perf stat' counts of the event with "
                   "--count";
          },
          .make = make_check<CheckByFunction<judge_sample_count>>,
          .combine = combine_sweep,
          .needs_reference = true,
          .reach = Reach::kAnyEvent,
          .allows_drops = true,
          .recording_id = "period.sweep",
          .least_effects = {{"unexplained_share", 0.005}},
          .faults = {{"drop samples", "share", 5e-4, 0.2, kAnyKind,
                      [](const Planting& in) { return plant_in_count(in.event, in.size, 0); }},
                     {"repeat samples", "share", 5e-4, 0.2, kAnyKind,
                      [](const Planting& in) { return plant_in_count(in.event, 0, in.size); }}}};
}

}  // namespace pmucheck
