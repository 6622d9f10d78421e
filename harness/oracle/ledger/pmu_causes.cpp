// Why a PMU, or the kernel's protection against it, gives fewer samples than count / period.

#include <cmath>

#include "oracle/ledger/causes.h"

namespace pmucheck {
namespace {

constexpr const char* kPmuIsBusy =
    "the PMU is busy: the event was multiplexed, so it missed a part of the work";

/// An overshoot is made up for in the next period, so overflows stay at multiples of the period,
/// and what a sample's count has beyond one is skid. Samples that go missing do not move it.
class Overshoots final : public Sink {
 public:
  Overshoots(size_t event, uint64_t period, uint64_t most)
      : event_(event), period_(period), most_(most) {}

  void on_sample(const Sample& sample) override {
    if (sample.event != event_ || sample.counts.empty()) return;
    const uint64_t overshoot = sample.counts[0].value % period_;
    if (overshoot <= most_) largest_ = std::max(largest_, overshoot);
  }
  [[nodiscard]] uint64_t largest() const { return largest_; }

 private:
  size_t event_;
  uint64_t period_;
  uint64_t most_;
  uint64_t largest_ = 0;
};

/// The limit "skid", or what the trial's run at its longest period shows, if that is more.
double skid_of(const Span& span) {
  const double usual = span.limit("skid");
  if (span.trial.size() < 2 || !span.attr().samples(abi::sample::kRead)) return usual;
  const auto period_of = [&](const Capture& each) {
    return each.run.events[span.model.event()].attr.sample_period;
  };
  const Capture& longest = *std::ranges::max_element(span.trial, {}, period_of);
  const uint64_t most = whole(span.limit("most_skid"));
  // Skid costs no sample at a period above it, so a longer one need not look.
  if (period_of(longest) <= most || span.attr().sample_period > most) return usual;
  Overshoots overshoots(span.model.event(), period_of(longest), most);
  longest.replay(overshoots);
  return std::max(usual, real(overshoots.largest()));
}

bool throttles_cost_any_number(const Span& span) {
  return span.kind() == Kind::kHardware && (std::isinf(span.limit("throttle_margin")) ||
                                            (span.limits.all().contains("throttle_cost") &&
                                             span.limits.word("throttle_cost") == "unknown"));
}

/// The events that fit in a time for which the event was off. A counter that is off stands still,
/// so what it did count is never excused.
uint64_t events_missed_in(const Span& span, uint64_t time) {
  const double events = span.pace() * real(time);
  if (span.kind() != Kind::kHardware) return whole(events);
  const uint64_t most = whole(events * (1 + span.limit("throttle_margin")));
  return span.final_reading() ? std::min(most, above(span.events(), span.own().value)) : most;
}

}  // namespace

Allowance cause::least_period(const Span& span) {
  return {"below_least_period", Basis::kExact,
          above(span.row.due.least, span.events() / span.period())};
}

Allowance cause::throttled(const Span& span) {
  Throttles throttles = throttles_in(span, span.step);
  // A paused ring drops THROTTLE records too, and the last such throttle lasts until the next tick.
  if (span.step != nullptr && span.step->index > 0 && throttles_in(span).count > 0 &&
      span.model.in_force_before(span.model.steps()[span.step->index - 1]).paused)
    throttles = {throttles.count + 1, throttles.time + span.run().tick};
  if (throttles.count == 0 || throttles_cost_any_number(span)) return {};
  const double longest = span.run().tick > 0 ? real(span.run().tick) : span.limit("longest_tick");
  const uint64_t time = longest > 0
                            ? std::min(throttles.time, whole(longest * real(throttles.count)))
                            : throttles.time;
  const uint64_t fewer = (events_missed_in(span, time) / span.period()) + throttles.count;
  if (span.run().is_of_a_case() || span.kind() == Kind::kClock)
    return {"throttled", Basis::kExact, fewer};
  return {"throttled",
          Basis::kMeasured,
          whole(real(fewer) * (1 + span.limit("throttled_speedup"))),
          0,
          std::min(span.limit("most_by_throttle"),
                   share(fewer, span.row.due.least) + span.limit("tolerance")),
          "a file does not show how fast the workload ran while it was throttled",
          "raise -c, or kernel.perf_event_max_sample_rate"};
}

/// On s390 a throttle drops the rest of a batch, and lengthens the interval for good.
Allowance cause::throttled_batches(const Span& span) {
  uint64_t throttles = span.step == nullptr ? throttles_in(span).count : 0;
  for (size_t i = 0; span.step != nullptr && i <= span.step->index; ++i)
    throttles += throttles_in(span, &span.model.steps()[i]).count;
  if (throttles == 0 || !throttles_cost_any_number(span)) return {};
  return {.cause = "throttled_batches",
          .basis = Basis::kGuess,
          .fewer = span.all_but_one(),
          .doubt = "the event was throttled, and on this PMU nothing bounds what that costs",
          .remedy = "use a longer period, or raise kernel.perf_event_max_sample_rate"};
}

/// Only the rivals of a case show that the PMU really was short of counters.
Allowance cause::multiplexed(const Span& span) {
  const Reading whole_run = span.final_reading().value_or(span.own());
  if (!was_multiplexed(span, whole_run)) return {};
  Allowance allowance{
      .cause = "multiplexed", .basis = Basis::kGuess, .doubt = kPmuIsBusy, .remedy = kFreeThePmu};
  if (!span.final_reading()) {
    // perf's own event has had other turns than the counter beside it.
    allowance.fewer = span.all_but_one();
    allowance.more = span.row.due.most;
    return allowance;
  }
  const Reading own = span.own();
  const uint64_t missed = own.running == 0 || span.kind() != Kind::kHardware
                              ? above(span.events(), own.value)
                              : events_missed_in(span, span.model.time_off(own));
  allowance.fewer = (missed + span.period() - 1) / span.period();
  if (span.run().rivals == 0) return allowance;
  return {"multiplexed", Basis::kExact, allowance.fewer};
}

/// An event may miss the share of the work for which its own times say that it was off the PMU.
Allowance cause::count_multiplexed(const Span& span) {
  if (!was_multiplexed(span, span.final_reading().value_or(Reading{}))) return {};
  const uint64_t off = span.model.time_off(span.own());
  const double missed = share(off, off + span.own().running) * (1 + span.limit("throttle_margin"));
  return {.cause = "multiplexed",
          .basis = Basis::kGuess,
          .fewer = whole(std::ceil(std::min(missed, 1.0) * real(span.row.due.least))),
          .doubt = kPmuIsBusy,
          .remedy = kFreeThePmu};
}

/// An overshoot is made up for in the next period, unless it is a whole period or more. IBS and
/// PEBS also stand still after each sample, which the event's own count shows.
Allowance cause::skid(const Span& span) {
  if (span.kind() != Kind::kHardware) return {};
  const double overflows = real(span.overflows());
  const double overshoot = skid_of(span);
  double dead = span.limit("dead_time") * overflows;
  // The kernel bounds the mean time of a handler, and on AMD each NMI runs the core's and IBS's.
  if (dead > 0) dead += 2 * real(span.run().handler_time) * span.pace() * overflows;
  if (span.final_reading()) dead = std::min(dead, real(above(span.events(), span.own().value)));
  const double period = real(span.period());
  return {"skid",
          Basis::kMeasured,
          whole(((overshoot >= period ? overshoot * overflows : 0) + dead) / period),
          0,
          span.limit("most_by_skid"),
          "skid cannot be told from a fault",
          "use a period well above the PMU's skid",
          true};
}

/// IBS drops a sample whose NMI comes only after its task has been scheduled out. The chance of
/// that is skid / period at each switch, and the number of drops is Poisson.
Allowance cause::dropped_at_switches(const Span& span) {
  if (span.kind() != Kind::kHardware || span.limit("dead_time") == 0) return {};
  const double mean =
      real(span.schedule_ins()) * std::min(span.limit("skid") / real(span.period()), 1.0);
  return {"dropped_at_switches",
          Basis::kMeasured,
          whole(mean + (span.limit("stall_sigmas") * std::sqrt(mean))),
          0,
          span.limit("most_by_skid"),
          "skid at context switches cannot be told from a fault",
          "use a longer period, or a workload that keeps its CPU"};
}

/// POWER's driver counts a sample without a valid address as lost, and Intel's a PEBS record that
/// two events share. Neither needs a full ring.
Allowance cause::dropped_by_pmu(const Span& span) {
  const Losses losses = losses_in(span, span.step);
  if (span.kind() != Kind::kHardware || losses.claimed == losses.credited) return {};
  return {"dropped", Basis::kMeasured,
          std::min(losses.claimed - losses.credited,
                   whole(span.limit("dropped_share") * real(span.row.left())))};
}

/// A tick stops and restarts an event to rotate it, or to adjust its period. An ordinary interrupt
/// can be behind the tick's, and its overflow is then used up without a sample. The chance of that
/// is skid / period, and the number of drops is Poisson.
Allowance dropped_by_ticks(const Subject& subject, uint64_t time, uint64_t period) {
  const double skid = subject.limits["maskable_skid"];
  if (subject.kind() != Kind::kHardware || skid == 0 || subject.run().tick == 0) return {};
  const double ticks = std::ceil(share(time, subject.run().tick));
  const double mean = ticks * std::min(skid / real(std::max<uint64_t>(period, 1)), 1.0);
  const double most = mean + (subject.limits["stall_sigmas"] * std::sqrt(mean));
  return {"dropped_by_ticks", Basis::kMeasured, whole(std::ceil(most))};
}

bool stays_in_sampled_mode(const Subject& subject, std::span<const Step> steps) {
  const Mode sampled = subject.attr().has(abi::flag::kExcludeKernel) ? Mode::kUser : Mode::kKernel;
  return std::ranges::any_of(steps, [&](const Step& step) {
    const Workload* workload = workload_of(subject.run().marks[step.index].operation);
    const WorkloadType* type =
        workload != nullptr ? find_workload(workload->innermost().name) : nullptr;
    return step.is_sampled() && type != nullptr && type->mode == sampled;
  });
}

/// The own count of s390's sampling facility takes in the entries of an excluded mode. It calls for
/// samples only if some workload stays in the mode that is sampled.
Allowance cause::excluded_entries(const Span& span) {
  if (span.against != Against::kOwnCount || span.run().least_period == 0 ||
      !span.attr().has(abi::flag::kExcludeKernel | abi::flag::kExcludeUser) ||
      stays_in_sampled_mode(span, span.steps()))
    return {};
  return {.cause = "excluded_entries",
          .basis = Basis::kGuess,
          .fewer = span.row.left(),
          .doubt = "the sampling facility counts the mode that it does not sample, too",
          .remedy = "use a workload that stays in the sampled mode, or leave out :u and :k"};
}

/// s390 counts cycles in one facility, and measures the sampling interval in another.
Allowance cause::rates_apart(const Span& span) {
  const uint64_t most = whole(std::ceil(span.limit("rate_offset") * real(span.row.left())));
  return {"rates_apart", Basis::kLimit, most, most};
}

/// The 1 stands for the entries that a short run happens to have none of.
double filter_error(double sampled, double dropped) {
  return std::sqrt((sampled * dropped / std::max(sampled + dropped, 1.0)) + 1);
}

double rounding_share(const Run& run, uint64_t period) {
  const uint64_t least = run.least_period;
  if (least == 0 || period < least || period % least == 0) return 0;
  return share(least, period - (period % least));
}

/// A PMU that samples on its own, like s390's, may round its interval and start it afresh at a
/// schedule-in. It samples every mode, and the event's own count tells how many entries the driver
/// then dropped.
Allowance cause::batches(const Span& span) {
  const double expected = real(span.row.left());
  double either_way = rounding_share(span.run(), span.period()) * expected;
  if (span.kind() == Kind::kHardware &&
      span.attr().has(abi::flag::kExcludeKernel | abi::flag::kExcludeUser)) {
    const double dropped = share(above(span.own().value, span.events()), span.period());
    either_way += span.limit("filter_sigmas") * filter_error(expected, dropped);
  }
  const uint64_t fewer =
      whole(either_way + (span.limit("slack_per_switch") * real(span.schedule_ins())));
  if (fewer == 0) return {};
  return {.cause = "batches",
          .basis = Basis::kLimit,
          .fewer = fewer,
          .more = whole(either_way),
          .most_share = span.limit("widest_spread"),
          .doubt = "there are too few samples, or too many switches, to tell a fault",
          .remedy = "use a shorter period or a longer workload",
          .foreseen = true,
          .lacks_samples = true};
}

}  // namespace pmucheck
