#include "oracle/checks/sample_count/recorded.h"

namespace pmucheck {

uint64_t count_uncertainty(const Subject& subject) {
  const Run& run = subject.run();
  if (!run.recorded.count_is_of_another_run) return run.recorded.count_slack;
  return whole(subject.limits["other_run_slack"] + (subject.limits["other_run_tolerance"] *
                                                    real(run.reference.value_or(Reading{}).value)));
}

std::optional<Finding> doubt_of_recording(const Subject& subject, const SampleAccount& account,
                                          uint64_t over, uint64_t forks) {
  constexpr const char* kDiagnose = "count and record in one run, with 'pmucheck diagnose'";
  const Run& run = subject.run();
  if (run.is_of_a_case()) return std::nullopt;
  const auto because = [&](const std::string& cause, const char* remedy) {
    return undecided(cause + ": " + account.text(), remedy, account.json());
  };
  const uint64_t throttled = subject.kind() == Kind::kClock ? 0 : account.missing[kThrottled];
  const bool is_short = account.observed < account.expected;
  if (throttled > 0 &&
      (share(throttled, account.expected) > subject.limits["most_by_throttle"] ||
       (over > 0 && real(over) <= subject.limits["throttled_speedup"] * real(throttled)))) {
    return because("a file does not show how fast the workload ran while it was throttled",
                   "raise -c, or kernel.perf_event_max_sample_rate");
  }
  if (over == 0) return std::nullopt;
  const bool other_run = run.recorded.count_is_of_another_run;
  if (other_run && is_short && forks > 0 && !subject.model.follows_children()) {
    return because("the count covers the workload's children, and the recording does not",
                   "record without --no-inherit and --per-thread, or use 'pmucheck diagnose'");
  }
  if (!run.recorded.count_misfit.empty()) return because(run.recorded.count_misfit, kDiagnose);
  if (is_short && !run.recorded.rewritten_by.empty())
    return because(run.recorded.rewritten_by + " can have dropped samples", kDiagnose);
  if (is_short && run.system_wide && subject.kind() == Kind::kClock)
    return because("an idle CPU owes no sample of a clock", "record a task, or busy CPUs");
  if (is_short && subject.limits["slack_per_switch"] > 0) {
    return because(
        "this PMU can start its period afresh at a schedule-in, and a file does not "
        "count those",
        "judge it with 'pmucheck run'");
  }
  if ((!other_run && subject.kind() == Kind::kSoftware) ||
      share(over, account.expected) > subject.limits["recording_doubt"])
    return std::nullopt;
  return other_run ? because("two runs can differ by as much", kDiagnose)
                   : because("stalls and context switches cannot be told from a fault",
                             "judge this event with 'pmucheck run'");
}

std::vector<LimitSpec> with_recording_limits(std::vector<LimitSpec> others) {
  using enum LimitSpec::Unit;
  others.insert(
      others.end(),
      {{"other_run_tolerance", kShare, "share by which another run's count may differ", {}, false},
       {"other_run_slack", kCount, "and the number of events on top", {}, false},
       {"recording_doubt",
        kShare,
        "a recording that is off by up to this much more is not judged",
        {},
        false},
       {"most_by_throttle", kShare, "nor one that misses more than this to throttling", {}, false},
       {"throttled_speedup",
        kCount,
        "how many times as fast its workload may run while throttled",
        {},
        false}});
  return others;
}

}  // namespace pmucheck
