// An event keeps to the frequency or the period that was asked for. A file does not say when its
// tasks slept, so samples that are merely far apart prove nothing.

#include "oracle/checks/any_file/common.h"
#include "oracle/examine/series.h"

namespace pmucheck {
namespace {

/// A clock, or an event with a fixed period.
class FixedRate final : public LoopedCheck<FixedRate> {
 public:
  explicit FixedRate(const Subject& subject)
      : LoopedCheck(subject),
        is_clock_(subject.kind() == Kind::kClock),
        has_periods_(subject.attr().samples(abi::sample::kPeriod)),
        is_timed_(is_clock_ && subject.attr().samples(abi::sample::kTime)),
        period_(std::max<uint64_t>(period_in_effect(subject.attr()), 1)),
        slack_(whole(subject.limits["period_slack"])),
        early_(is_clock_ ? whole(real(period_) * (1 - subject.limits["early_by"])) : 0),
        intervals_(subject.run().system_wide) {}

  void on_sample(const Sample& sample) override {
    if (has_periods_ && distance(sample.period, period_) > slack_) note_other_period(sample);
    if (!is_timed_) return;
    const uint64_t interval = intervals_.add(sample).interval;
    // A clock that is late skips periods, and some kernels add those to PERIOD.
    if (interval > 0 && sample.period > period_ && sample.period % period_ == 0 &&
        sample.period - period_ > 2 * interval)
      note_wrong_period(sample);
    timed_ += interval > 0 ? 1 : 0;
    too_early_ += interval > 0 && interval < early_ ? 1 : 0;
  }

  Finding finish(const Seen& seen) override {
    const JsonValue metrics = {{"samples", seen.samples},
                               {"period", period_},
                               {"wrong_periods", wrong_.total()},
                               {"intervals", timed_},
                               {"early_intervals", too_early_}};
    Violations found = wrong_.examples();
    const bool times_tell = !are_few(subject_, timed_);
    std::string pace;
    if (times_tell) {
      const double allowed = subject_.limits["early_share"];
      pace = fmt::format("{} of {} intervals are under {}, at a period of {} ({} allowed)",
                         grouped(too_early_), grouped(timed_), duration_text(real(early_)),
                         duration_text(real(period_)), percent(allowed));
      if (share(too_early_, timed_) > allowed) found.push_back({"rate-too-high", pace});
    }
    if (!found.empty()) return violated(found, metrics);
    if (times_tell) return holds(pace, metrics);
    if (!has_periods_ || are_few(subject_, seen.samples))
      return too_few(has_periods_ ? seen.samples : timed_, "samples", metrics);
    return holds(
        fmt::format("all {} samples have the period {}", grouped(seen.samples), grouped(period_)),
        metrics);
  }

 private:
  struct Nothing {};

  void note_other_period(const Sample& sample) {
    if (is_clock_ && sample.period > 0 && sample.period % period_ == 0) return;
    // Kernels before 3.3 gave a software event its own period here.
    if (sample.period == subject_.attr().sample_period && subject_.kind() == Kind::kSoftware)
      return;
    note_wrong_period(sample);
  }
  void note_wrong_period(const Sample& sample) {
    wrong_.add({"wrong-period", sign_if(sample.period == 1, "period-of-one")}, [&] {
      return fmt::format("the sample at time {} has the period {}, where {} is due", sample.time,
                         grouped(sample.period), grouped(period_));
    });
  }

  bool is_clock_;
  bool has_periods_;
  bool is_timed_;
  uint64_t period_;
  uint64_t slack_;
  uint64_t early_;
  Intervals<Nothing> intervals_;
  Mismatches wrong_;
  uint64_t timed_ = 0;
  uint64_t too_early_ = 0;
};

/// At each sample that comes within two ticks of the last, the kernel moves the period an eighth
/// of the way to the right one. So samples cannot stay far off the frequency for long.
class AdjustedRate final : public LoopedCheck<AdjustedRate> {
 public:
  explicit AdjustedRate(const Subject& subject)
      : LoopedCheck(subject),
        asked_(1e9 / real(subject.attr().sample_period)),
        short_(whole(asked_ / subject.limits["far_off"])),
        long_(whole(asked_ * subject.limits["far_off"])),
        adjusted_within_(whole(2 * subject.limits["shortest_tick"])),
        least_period_(whole(subject.limits["least_lowered"])),
        intervals_(subject.run().system_wide) {}

  void on_sample(const Sample& sample) override {
    auto& [key, time, interval, streak] = intervals_.add(sample);
    if (interval == 0) return;
    ++timed_;
    streak.fast = interval < short_ ? streak.fast + 1 : 0;
    const bool slow =
        interval > long_ && interval < adjusted_within_ && sample.period > least_period_;
    streak.slow = slow ? streak.slow + 1 : 0;
    longest_ = {std::max(longest_.fast, streak.fast), std::max(longest_.slow, streak.slow)};
  }

  Finding finish(const Seen& /*seen*/) override {
    const JsonValue metrics = {
        {"intervals", timed_}, {"most_too_fast", longest_.fast}, {"most_too_slow", longest_.slow}};
    const uint64_t allowed = whole(subject_.limits["longest_ramp"]);
    const auto text = [&](uint64_t streak, const char* how) {
      return fmt::format("{} samples in a row come over {:g} times too {} for {} Hz; {} allowed",
                         grouped(streak), subject_.limits["far_off"], how,
                         grouped(subject_.attr().sample_period), allowed);
    };
    Violations found;
    if (longest_.fast > allowed) found.push_back({"rate-too-high", text(longest_.fast, "fast")});
    if (longest_.slow > allowed) found.push_back({"rate-too-low", text(longest_.slow, "slowly")});
    if (!found.empty()) return violated(found, metrics);
    if (timed_ <= allowed) {
      return short_of_samples(
          fmt::format("{} intervals between samples are too few to judge; a ramp can take {}",
                      timed_, allowed),
          "sample a longer workload, or at a higher frequency", metrics);
    }
    return holds("at most " + text(longest_.fast, "fast"), metrics);
  }

 private:
  struct Streak {
    uint32_t fast = 0;
    uint32_t slow = 0;
  };

  double asked_;  // ns between two samples
  uint64_t short_;
  uint64_t long_;
  uint64_t adjusted_within_;
  uint64_t least_period_;
  Intervals<Streak> intervals_;
  Streak longest_;
  uint64_t timed_ = 0;
};

bool is_adjusted(const Attr& attr) {
  return attr.has(abi::flag::kFreq) && kind_of(attr) != Kind::kClock;
}

std::string lacking_for_rate(const Model& model) {
  using namespace abi::sample;
  const Attr& attr = model.attr();
  if (model.run().is_of_a_case()) return "a recording; in a case, use frequency-rate or continuity";
  // A BPF program writes these when it likes.
  if (attr.is_software(abi::software::kBpfOutput)) return "an event other than bpf-output";
  // One hit that counts a weight can overflow hundreds of times, whatever the frequency.
  if (attr.type == abi::type::kTracepoint)
    return "an event other than a tracepoint, whose PERIOD is a weight of its own";
  if (is_adjusted(attr) || kind_of(attr) == Kind::kClock) {
    const uint64_t fields = kTime | (model.run().system_wide ? kCpu : kTid);
    if ((attr.sample_type & fields) == fields) return "";
    const std::string flags = flags_to_add(attr, fields);
    return flags.empty() ? "samples with the field TID" : "with " + flags;
  }
  return lacking_fields(model, kPeriod, "samples with the field PERIOD (-P)");
}

/// 2,000 samples at 4,000 Hz, which come `speed` times as fast as that.
std::vector<Capture> plant_in_file_rate(const Event& event, double speed) {
  constexpr uint64_t kInterval = 250'000;
  Synthetic made = synthetic_file(event, 4000, abi::flag::kFreq, abi::sample::kPeriod);
  for (uint64_t i = 1; i <= 2000; ++i)
    made.sample(whole(real(i * kInterval) / speed)).sample.period = kInterval;
  return {made.capture()};
}

std::vector<Capture> plant_wrong_periods(const Planting& in) {
  Synthetic made = synthetic_file(in.event, 1'000'000, 0, abi::sample::kPeriod);
  const uint64_t period = period_in_effect(made.run().events[0].attr);
  for (uint64_t i = 0; i < 1000; ++i)
    made.sample(i * 1'000'000).sample.period = period + (real(i) < in.size ? 777 : 0);
  return {made.capture()};
}

}  // namespace

CheckType file_rate_check() {
  return {.name = "file-rate",
          .hurts = "this profile's weights",
          .invariant = "An event keeps to the frequency or the period that was asked for.",
          .source = "perf_event_open(2): sample_period, sample_freq and PERF_SAMPLE_PERIOD.",
          .shapes = {"wrong-period", "rate-too-high", "rate-too-low"},
          .limits = {{"period_slack", kCount, "events by which PERIOD may miss a fixed period"},
                     {"early_by", kShare, "a clock's sample is early by this much of its period"},
                     {"early_share", kShare, "samples of a clock that may be early"},
                     threshold("far_off", kCount, "a rate is far off the frequency by this factor"),
                     {"longest_ramp", kCount, "samples in a row that may be far off"},
                     threshold("shortest_tick", kNanoseconds, "the least that a tick can be"),
                     threshold("least_lowered", kCount, "a period of up to this need not fall"),
                     least_records()},
          .understands = {.kinds = passive_operations(), .overwritten_ring = true},
          .lacks = lacking_for_rate,
          .make = [](const Subject& subject) -> std::unique_ptr<Check> {
            return is_adjusted(subject.attr()) ? make_check<AdjustedRate>(subject)
                                               : make_check<FixedRate>(subject);
          },
          .intake = Intake::kOwnSamples,
          .recording_id = "file.rate",
          .faults = {
              {"sample faster", "share", 0.01, 3, kAnyKind,
               [](const Planting& in) { return plant_in_file_rate(in.event, 1 + in.size); }},
              {"lengthen the intervals", "share", 0.01, 3, kOffClocks,
               [](const Planting& in) { return plant_in_file_rate(in.event, 1 / (1 + in.size)); }},
              {"give samples another period", "samples", 1, 1, kAnyKind, plant_wrong_periods}}};
}

}  // namespace pmucheck
