// Samples x period meets an independent count at each period, but for what is explained.

#include "oracle/examine/check.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "oracle/checks/sample_count/account.h"
#include "oracle/checks/sample_count/recorded.h"
#include "oracle/examine/batch_spread.h"
#include "oracle/examine/due.h"
#include "oracle/examine/instances.h"
#include "oracle/examine/skid.h"
#include "oracle/examine/stalls.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/throttle_time.h"

namespace pmucheck {
namespace {

class SampleCount final : public LoopedCheck<SampleCount> {
 public:
  explicit SampleCount(const Subject& subject)
      : subject_(subject),
        period_(std::max<uint64_t>(period_in_effect(subject.attr()), 1)),
        reference_(subject.run().reference.value_or(Reading{})),
        instances_(subject.attr(), subject.run().system_wide),
        throttle_time_(subject.run().tick > 0 ? subject.run().tick
                                              : whole(subject.limits["longest_tick"])) {}

  void on_sample(const Sample& sample) override {
    instances_.of(sample) = true;
    first_time_ = std::min(first_time_, sample.time);
    last_time_ = std::max(last_time_, sample.time);
    if (sample.period > period_) periods_skipped_ += (sample.period / period_) - 1;
  }
  void on_throttle(const Throttle& throttle) override {
    throttle_time_.add(throttle);
    last_time_ = std::max(last_time_, throttle.time);
  }
  void on_task(const Task& task) override {
    if (task.exits) {
      exit_time_ = std::max(exit_time_, task.time);
    } else {
      ++forks_;
    }
  }

  Finding finish(const Seen& seen) override {
    const uint64_t expected = reference_.value / period_;
    const uint64_t tolerated =
        whole(subject_.limits["slack"] + (subject_.limits["tolerance"] * real(expected)));
    const BatchSpread spread = batch_spread(subject_, reference_.value, own_count(), period_,
                                            subject_.model.schedule_ins());
    const uint64_t unsure = count_uncertainty(subject_);
    const uint64_t fewer = expected - (above(reference_.value, unsure) / period_);
    const uint64_t more = ((reference_.value % period_) + unsure) / period_;
    SampleAccount account{period_,        reference_.value,
                          expected,       seen.samples,
                          seen.throttles, tolerated + spread.below + remainders() + fewer};
    explain_shortfall(seen, account);
    Finding finding = judge(account, tolerated + spread.above + more, spread.below);
    finding.figures = account;
    return finding;
  }

 private:
  [[nodiscard]] Finding judge(const SampleAccount& account, uint64_t most_excess,
                              uint64_t spread) const {
    const JsonValue row = account.json();
    if (subject_.kind() == Kind::kHardware &&
        (was_multiplexed(subject_, reference_) ||
         was_multiplexed(subject_, subject_.final_reading().value_or(Reading{})))) {
      return undecided("the PMU is busy: the events were multiplexed, so the count is no reference",
                       "stop other users of the PMU, and try 'sysctl kernel.nmi_watchdog=0'", row);
    }
    if (const uint64_t caused = subject_.model.events_due().value_or(0);
        reference_.value < caused) {
      return violated("count-short",
                      fmt::format("the workload caused {} events and a counter saw only {}",
                                  grouped(caused), grouped(reference_.value)),
                      row);
    }
    if (account.throttles > 0 && std::isinf(subject_.limits["throttle_margin"]) &&
        subject_.kind() == Kind::kHardware) {
      return throttled_at_unknown_cost("", row);
    }
    if (subject_.kind() == Kind::kSoftware && periods_skipped_ > 0 &&
        !subject_.run().is_of_a_case()) {
      return undecided("the event counts a weight, such as nanoseconds, and not its samples",
                       "hold the sum of its periods against the count", row);
    }
    if (account.missing[kUnexplained] > account.allowed) return judge_shortfall(account);
    const uint64_t excess = above(account.observed, account.expected + most_excess);
    if (const auto doubt = doubt_of_recording(subject_, account, excess, forks_)) return *doubt;
    if (excess > 0)
      return violated("excess", fmt::format("{}; {} more allowed", account.text(), most_excess),
                      row);
    if (account.expected <= account.allowed ||
        (spread > 0 && share(spread, account.expected) > subject_.limits["widest_spread"])) {
      return undecided(account.text() + ": too few to judge",
                       "use a shorter period or a longer workload", row);
    }
    if (explains_too_much(account, kLateTimer, "most_by_late_timer")) {
      return undecided("the CPU stalled too much to judge: " + account.text(),
                       "run on a quieter machine, or with a longer period", row);
    }
    // Skid leaves no record, so what it explains is a guess, and a wide one would excuse anything.
    if (explains_too_much(account, kSkid, "most_by_skid")) {
      return undecided("skid cannot be told from a fault: " + account.text(),
                       "use a period well above the PMU's skid", row);
    }
    return holds(account.text(), row);
  }

  [[nodiscard]] bool explains_too_much(const SampleAccount& account, Cause cause,
                                       const char* limit) const {
    return account.missing[cause] > 0 && account.share_missing(cause) > subject_.limits[limit];
  }

  /// A recording has none, and then nothing is known to have gone uncounted.
  [[nodiscard]] uint64_t own_count() const {
    return subject_.final_reading().value_or(reference_).value;
  }

  [[nodiscard]] Finding judge_shortfall(const SampleAccount& account) const {
    const JsonValue row = account.json();
    const std::string reason =
        fmt::format("{}; {} unexplained allowed", account.text(), grouped(account.allowed));
    const Attr& attr = subject_.attr();
    if (subject_.kind() == Kind::kClock &&
        (attr.has(abi::flag::kExcludeKernel) || attr.has(abi::flag::kExcludeUser)) &&
        !time_seen_sampled(subject_, subject_.model.steps(), period_)) {
      return undecided("a clock counts in the mode that it does not sample, too: " + reason,
                       "sample it without :u or :k", row);
    }
    const uint64_t over = account.missing[kUnexplained] - account.allowed;
    if (over <= expiries_phase_locked(subject_, subject_.model.steps(), reference_.value, period_))
      return maybe_phase_locked(reason, row);
    const uint64_t stolen = subject_.run().stolen_at_most;
    if (subject_.kind() == Kind::kClock && over <= stolen / period_ &&
        !time_seen_sampled(subject_, subject_.model.steps(), period_)) {
      return undecided(fmt::format("a hypervisor may have stolen up to {}, in which a clock counts "
                                   "and its timer waits: {}",
                                   duration_text(real(stolen)), reason),
                       subject_.run().is_of_a_case()
                           ? "use the workload spin, which sees its own stalls"
                           : "record on a machine that is not overcommitted",
                       row);
    }
    return doubt_of_recording(subject_, account, over, forks_)
        .value_or(violated("unexplained-shortfall", reason, row));
  }

  /// Gives each cause as much of the shortfall as it can explain, and no more.
  void explain_shortfall(const Seen& seen, SampleAccount& account) const {
    const uint64_t expected = account.expected;
    const uint64_t period =
        std::max({period_, subject_.run().least_period, whole(subject_.limits["least_period"])});
    std::array<uint64_t, kCauseCount>& parts = account.missing;
    parts[kBelowLeastPeriod] = expected - (reference_.value / period);
    parts[kLostSamples] = seen.lost;
    parts[kFiltered] = seen.filtered;
    if (seen.throttles > 0) parts[kThrottled] = most_lost_to_throttle(seen, period);
    if (subject_.kind() == Kind::kHardware) parts[kSkid] = most_lost_to_skid(seen, period);
    if (subject_.kind() == Kind::kClock)
      parts[kLateTimer] = most_lost_to_late_timer(expected, period);
    parts[kUnexplained] = expected;
    uint64_t left = above(expected, seen.samples);
    for (uint64_t& part : parts) {
      part = std::min(part, left);
      left -= part;
    }
  }

  /// The overflows that fit in the time for which the event was throttled.
  [[nodiscard]] uint64_t most_lost_to_throttle(const Seen& seen, uint64_t period) const {
    const Run& run = subject_.run();
    uint64_t end = exit_time_ >= last_time_ ? exit_time_ : std::numeric_limits<uint64_t>::max();
    if (run.is_of_a_case()) end = subject_.model.steps().back().end;
    const uint64_t stopped = throttle_time_.until(end);
    const uint64_t sampling =
        above(above(last_time_, first_time_), throttle_time_.until(last_time_));
    // Sampling slows the workload down, so while throttled it has the pace of an unsampled run.
    double pace = std::max(
        run.unsampled_pace,
        share(reference_.value, reference_.running > 0 ? reference_.running : sampling + stopped));
    for (const Capture& other : subject_.trial) {
      const Reading count = other.run.reference.value_or(Reading{});
      pace = std::max(pace, share(count.value, count.running));
    }
    if (subject_.kind() == Kind::kClock) pace = 1;
    double events = pace * real(stopped);
    if (subject_.kind() == Kind::kHardware) {
      events *= 1 + subject_.limits["throttle_margin"];
      // A throttled counter stops, so what it did count was not throttled.
      if (const auto own = subject_.final_reading()) {
        events = std::min(events, real(above(reference_.value, own->value)));
      }
    }
    return whole(events / real(period)) + seen.throttles;
  }

  /// An overshoot is made up for in the next period, unless it is a whole period or more.
  [[nodiscard]] uint64_t most_lost_to_skid(const Seen& seen, uint64_t period) const {
    const double skid = skid_of(subject_);
    const double overflows = real(seen.samples + seen.lost + seen.filtered);
    return whole(((skid >= real(period) ? skid * overflows : 0) + dead_events(overflows)) /
                 real(period));
  }

  /// What the reference counted while the PMU stood still after its samples. The event's own count
  /// leaves out just that, so samples that it did count for are never excused.
  [[nodiscard]] double dead_events(double overflows) const {
    const double each = subject_.limits["dead_time"];
    const Run& run = subject_.run();
    if (each == 0 || !subject_.final_reading()) return each * overflows;
    const double in_handler = real(run.handler_time) * share(reference_.value, reference_.running);
    return std::min((each + in_handler) * overflows, real(above(reference_.value, own_count())));
  }

  /// A timer is late, or lands in an excluded mode, only while the workload is not running.
  [[nodiscard]] uint64_t most_lost_to_late_timer(uint64_t expected, uint64_t period) const {
    const auto seen_running = time_seen_sampled(subject_, subject_.model.steps(), period);
    if (!seen_running) {
      return periods_skipped_ + whole(subject_.limits["unseen_late_timer"] * real(expected));
    }
    return expiries_in_stalls(subject_, above(reference_.value, *seen_running), period);
  }

  /// Each instance but one may end with most of a period unsampled.
  uint64_t remainders() {
    uint64_t tasks = 1 + std::max(forks_, subject_.model.tasks_started());  // the same tasks
    if (!subject_.attr().has(abi::flag::kInherit) || subject_.run().system_wide) tasks = 1;
    const uint64_t opened = tasks * subject_.run().events[subject_.model.event()].ids.size();
    return above(std::max<uint64_t>(opened, instances_.all().size()), 1);
  }

  Subject subject_;
  uint64_t period_;
  Reading reference_;
  Instances<bool> instances_;
  ThrottleTime throttle_time_;
  uint64_t first_time_ = std::numeric_limits<uint64_t>::max();
  uint64_t last_time_ = 0;
  uint64_t exit_time_ = 0;
  uint64_t forks_ = 0;
  uint64_t periods_skipped_ = 0;
};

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
  using enum LimitSpec::Unit;
  return {
      .name = "sample-count",
      .hurts = "every profile of this event: its weights are off",
      .gauge = Gauge{"unexplained_share", "tolerance"},
      .invariant =
          "Samples x period meets an independent count at each period, but for what "
          "throttling, loss, skid, a late timer or the least period explains.",
      .source = "perf_event_open(2), sample_period: a sampling event overflows every N events.",
      .shapes = {"unexplained-shortfall", "excess", "count-short", "mixed"},
      .limits = with_recording_limits(with_batch_limits(
          {{"tolerance", kShare, "share of the expected samples that may go unexplained"},
           {"slack", kCount, "and the number of samples on top"},
           {"least_period", kCount, "a shorter period acts as this one", {}, false},
           {"skid", kCount, "events between an overflow and its interrupt, at most"},
           {"dead_time", kCount,
            "events that the PMU misses after each sample, beside those of its handler"},
           {"most_skid", kCount, "but a sweep that reads its counts may show this much"},
           {"widest_spread",
            kShare,
            "a run whose batches leave more than this in doubt is not judged",
            {},
            false},
           {"throttle_margin", kShare,
            "how much faster a workload may run while throttled; with none, a throttled run is not "
            "judged"},
           {"longest_tick", kNanoseconds, "the tick, where it is not known", {}, false},
           {"unseen_late_timer", kShare,
            "samples of a clock put down to a late timer, where no workload watched for stalls"},
           {"most_by_late_timer",
            LimitSpec::Unit::kShare,
            "a run that misses more samples to late timers is not judged",
            {},
            false},
           {"most_by_skid", LimitSpec::Unit::kShare, "nor one that misses more to skid", {}, false},
           {"plateau_flatness",
            LimitSpec::Unit::kShare,
            "share by which the numbers of samples on a plateau may differ",
            {},
            false},
           {"plateau_span",
            LimitSpec::Unit::kCount,
            "and how many times as many must be expected at its one end",
            {},
            false}})),
      .understands = one_period_throughout(),
      .lacks = [](const Model& model) -> std::string {
        const Run& run = model.run();
        // The reference starts and stops a moment apart, in which other tasks cause events.
        if (run.system_wide && run.is_of_a_case() && kind_of(model.attr()) == Kind::kSoftware)
          return "a task, for an event that must be exact";
        const bool is_fixed = run.is_of_a_case() ? !model.attr().has(abi::flag::kFreq)
                                                 : period_in_effect(model.attr()) > 0;
        if (is_fixed && run.reference) return "";
        return run.is_of_a_case() ? "a fixed period ('period: N')"
                                  : "a fixed period (-c N) under 'pmucheck diagnose', or give what "
                                    "'perf stat' counts with --count";
      },
      .make = make_check<SampleCount>,
      .combine = combine_sweep,
      .needs_reference = true,
      .recording_id = "period.sweep",
      .least_effects = {{"unexplained_share", 0.005}},
      .faults = {{"drop samples", "share", 5e-4, 0.2, all_kinds(),
                  [](const Event& event, const Limits&, double size) {
                    return plant_in_count(event, size, 0);
                  }},
                 {"repeat samples", "share", 5e-4, 0.2, all_kinds(),
                  [](const Event& event, const Limits&, double size) {
                    return plant_in_count(event, 0, size);
                  }}}};
}

}  // namespace pmucheck
