#include "oracle/ledger/causes.h"

namespace pmucheck {

uint64_t Span::period() const {
  return std::max({ledger.period(step), run().least_period, whole(limit("least_period"))});
}

Reading Span::own() const {
  if (step == nullptr) return final_reading().value_or(run().reference.value_or(Reading{}));
  const Reading before = model.reading_before(*step);
  return {step->counted, above(step->reading.enabled, before.enabled),
          above(step->reading.running, before.running)};
}

uint64_t Span::overflows() const {
  return counts().samples + losses_in(*this, step).credited + counts().filtered;
}

/// Only switch records tell how often a child or a program was scheduled in.
uint64_t Span::schedule_ins() const {
  uint64_t known = 0;
  for (const Step& each : steps())
    known += each.is_sampled() ? 1 + each.work->blocks + each.work->preemptions : 0;
  return run().is_of_a_case() ? std::max(known, tally.rings(step).schedule_ins) : 0;
}

/// How many times the mean of all CPUs the busiest one has counted. It is that one which throttles.
double Span::unevenness() const {
  if (!run().system_wide || steps().empty()) return 1;
  const size_t first = steps().front().index;
  const std::vector<Reading> after = model.readings_by_target(&steps().back());
  const std::vector<Reading> before =
      model.readings_by_target(first > 0 ? &model.steps()[first - 1] : nullptr);
  uint64_t most = 0;
  uint64_t all = 0;
  for (size_t i = 0; i < after.size(); ++i) {
    most = std::max(most, above(after[i].value, before[i].value));
    all += above(after[i].value, before[i].value);
  }
  return std::max(share(most, all) * real(after.size()), 1.0);
}

/// Sampling slows the workload down, so while the event is off it has the pace of an unsampled run.
double Span::pace() const {
  if (kind() == Kind::kClock) return 1;
  const auto pace_of = [&](const Reading& count) {
    const uint64_t sampling = above(records().last_time, records().first_time);
    return share(count.value, count.running > 0 ? count.running : sampling);
  };
  double fastest = std::max({run().unsampled_pace, pace_of(run().reference.value_or(Reading{})),
                             share(own().value, own().running)});
  for (const Capture& other : trial) {
    const Reading count = other.run.reference.value_or(Reading{});
    fastest = std::max(fastest, share(count.value, count.running));
  }
  if (step != nullptr && model.has_reference())
    fastest = std::max(fastest, share(step->counted_by_reference, own().running));
  return fastest * unevenness();
}

std::vector<LimitSpec> common_limits() {
  return {
      threshold("unscheduled_share", kShare,
                "a counter that was off the PMU for more of its time was multiplexed"),
      threshold("stall_sigmas", kCount,
                "standard errors of a clock's expiries that fall into stalls"),
      threshold("usual_iteration", kShare,
                "a spin's usual iteration is the shortest kind that takes this much of its time"),
      threshold("interrupted_iteration", kCount,
                "an iteration over this many times as long as that may have entered the kernel"),
      threshold("tick_handler_time", kNanoseconds,
                "the time that a tick takes, where no workload watched"),
      threshold("rearm_time", kNanoseconds,
                "how long an event may be off before its handler re-arms it"),
      threshold("rearm_events", kCount, "the events or records that it may miss in that time")};
}

std::vector<LimitSpec> with_ledger_limits(std::vector<LimitSpec> others) {
  others.insert(
      others.end(),
      {{"tolerance", kShare, "share of the expected samples that may go unexplained"},
       {"slack", kCount, "samples that may go unexplained on top of that share"},
       {"stray_faults", kCount, "page faults of a step that are not the workload's own"},
       {"slack_per_switch", kCount, "samples that each context switch may cost"},
       {"filter_sigmas", kCount,
        "standard errors allowed where the driver drops excluded modes afterwards"},
       {"skid", kCount, "the most events between an overflow and its interrupt"},
       {"most_skid", kCount, "the most skid that a sweep may show by the counts in its samples"},
       {"dead_time", kCount,
        "events that the PMU misses after each sample, beside those of its handler"},
       {"rate_offset", kShare,
        "share by which the unit that counts an event may differ from the one that samples it"},
       {"dropped_share", kShare,
        "samples that a driver may drop and count as lost while its ring has room"},
       {"throttle_margin", kShare,
        "how much faster a workload may run while its event is off; with none, nothing bounds the "
        "cost of a throttle"},
       {"unseen_late_timer", kShare,
        "samples of a clock put down to a late timer, where no workload watched for stalls"},
       {"timer_latency", kNanoseconds,
        "how late each of a clock's timers may come while its task runs"},
       {"throttle_cost",
        kWord,
        "whether a throttled event's own count still tells how many samples are due",
        {"counted", "unknown"}},
       threshold("least_period", kCount, "a shorter period acts as this one"),
       threshold("near_rate_limit", kShare,
                 "a run that samples at more of the kernel's rate limit may have been throttled"),
       threshold("least_certain", kShare,
                 "a run is not judged if stalls leave less than this share of its samples"),
       threshold("most_by_late_timer", kShare,
                 "a run that misses more samples to late timers is not judged"),
       threshold(
           "most_unwatched", kShare,
           "a run that misses more samples to stalls which no workload watched is not judged"),
       threshold("most_by_skid", kShare, "a run that misses more samples to skid is not judged"),
       threshold("most_by_claim", kShare,
                 "a run that misses more samples to a full ring or to re-arming is not judged"),
       threshold("widest_spread", kShare,
                 "a run that misses more samples to batches is not judged")});
  return others;
}

}  // namespace pmucheck
