// Frequency mode reaches the rate that was asked for, in each step.

#include <cmath>

#include "base/clock.h"
#include "oracle/examine/check.h"
#include "oracle/examine/series.h"
#include "oracle/examine/synthetic.h"

namespace pmucheck {
namespace {

class FrequencyRate final : public Check {
 public:
  explicit FrequencyRate(const Subject& subject)
      : Check(subject),
        settling_(subject.limits["settling"]),
        bins_per_octave_(subject.limits["bins_per_octave"]),
        settled_(subject.model.steps().size()),
        last_period_(settled_.size()) {}

  void on_sample(const Sample& sample) override {
    if (subject_.run().system_wide && sample.tid != subject_.run().pid) return;
    series_.add(sample.time, sample.period);
    const Step& step = subject_.model.step_at(sample.time);
    // The start of a step is the adjuster's, to find the new pace.
    if (last_time_ > 0 && sample.time > last_time_ &&
        sample.time >= step.begin + whole(settling_ * real(step.end - step.begin))) {
      ++settled_[step.index]
                [std::lround(std::log2(real(sample.time - last_time_)) * bins_per_octave_)];
    }
    last_time_ = sample.time;
    last_period_[step.index] = sample.period;
  }

  Finding finish(const Seen& seen) override {
    Finding finding = judge(seen);
    finding.series = series_.json("time", "period");
    return finding;
  }

 private:
  /// Why a step missed the rate, in rising order of weight: the heaviest stands for the run.
  enum class Miss : uint8_t {
    kNone,
    kRounding,
    kFewEvents,
    kOffCpu,
    kPhaseLocked,
    kThrottled,
    kUnexplained
  };
  using Intervals = std::map<long, uint64_t>;

  static uint64_t count_in(const Intervals& intervals) {
    uint64_t count = 0;
    for (const auto& [bin, each] : intervals) count += each;
    return count;
  }

  /// From the median interval, which a few long preemptions do not move.
  [[nodiscard]] double rate_of(const Intervals& intervals) const {
    const uint64_t count = count_in(intervals);
    uint64_t below = 0;
    for (const auto& [bin, each] : intervals) {
      below += each;
      if (2 * below > count) return 1e9 / std::exp2(static_cast<double>(bin) / bins_per_octave_);
    }
    return 0;
  }

  /// Samples that are delivered in batches have no intervals, and their period is never adjusted.
  [[nodiscard]] double rate_in(const Step& step) const {
    if (subject_.limits.word("rate_from") == "intervals") return rate_of(settled_[step.index]);
    const EventCounts& counts = subject_.tally.of(subject_.model.event(), &step);
    const auto seen_within = [&](uint64_t longest) {
      return time_seen_running({&step, 1}, longest).value_or(0);
    };
    const uint64_t stalled = seen_within(UINT64_MAX) - seen_within(kSecond / step.in_force.period);
    return 1e9 * share(counts.samples - counts.of_strangers, above(step.work->cpu_time, stalled));
  }

  /// Whether a step's time off the CPU can have moved its rate to `ratio` of the one asked for.
  [[nodiscard]] bool off_cpu_explains(const Step& step, double ratio) const {
    const uint64_t switches = step.work->blocks + step.work->preemptions;
    // All of it may lie in the part that is judged.
    const double off_cpu = real(above(step.end - step.begin, step.work->cpu_time));
    const double on_cpu_share = 1 - (off_cpu / ((1 - settling_) * real(step.end - step.begin)));
    const double tolerance = subject_.limits["tolerance"];
    if (switches == 0 || subject_.limits.word("rate_from") == "total") return false;
    // The adjuster goes by the wall clock, and shortens the period to make up for time off the CPU.
    if (ratio > 1) return subject_.kind() != Kind::kClock && ratio * on_cpu_share <= 1 + tolerance;
    if (ratio == 0) return on_cpu_share <= 0;
    // To move the median, half of the intervals must each span a switch and be longer by this.
    const double longer = ((1 / ratio) - (1 / (1 - tolerance))) * 1e9 / real(step.in_force.period);
    const double half = real(count_in(settled_[step.index])) / 2;
    return real(switches) >= half && off_cpu >= half * longer;
  }

  /// Whether a clock phase-locked to the tick can have lost enough samples to move a step's median:
  /// with one in three gone, half of the intervals are doubled.
  [[nodiscard]] bool phase_lock_explains(const Step& step) const {
    const uint64_t lost = phase_lock_in(step).fewer;
    return lost > 0 && 3 * (lost + 1) * period_in_effect(subject_.attr()) >= step.work->cpu_time;
  }
  [[nodiscard]] Allowance phase_lock_in(const Step& step) const {
    return phase_lock_allowance(subject_, {&step, 1}, step.work->cpu_time,
                                period_in_effect(subject_.attr()));
  }

  /// Whether a software event is too rare to reach the rate even at a period of 1.
  [[nodiscard]] bool has_few_events(const Step& step) const {
    const uint64_t events = std::max(step.counted, Ledger(subject_).counted(step).due.least);
    return subject_.kind() == Kind::kSoftware &&
           real(events) * 1e9 < real(step.in_force.period) * real(step.work->cpu_time);
  }

  [[nodiscard]] bool is_too_short(const Step& step) const {
    return real(step.work->cpu_time) * real(step.in_force.period) <
           1e9 * subject_.limits["least_samples"];
  }

  /// The kernel turns a clock's frequency into a period when it is opened, and perf_event_open(2)
  /// does not say which of the two IOC_PERIOD then sets.
  [[nodiscard]] bool has_a_rate(const Step& step) const {
    // A sleep between two workloads is there to be recovered from.
    return step.is_sampled() && !(step.work->slept > step.work->cpu_time && is_too_short(step)) &&
           (subject_.kind() != Kind::kClock || step.in_force.period_changes == 0);
  }

  [[nodiscard]] Miss miss_of(const Step& step, double ratio) const {
    if (std::abs(ratio - 1) <= subject_.limits["tolerance"]) return Miss::kNone;
    // A period is a whole number, and one event more would have brought the rate within the limit.
    const double period = real(last_period_[step.index]);
    if (subject_.kind() == Kind::kSoftware && ratio > 1 && period > 0 &&
        ratio * period / (period + 1) <= 1 + subject_.limits["tolerance"])
      return Miss::kRounding;
    if (ratio < 1 && has_few_events(step)) return Miss::kFewEvents;
    if (off_cpu_explains(step, ratio)) return Miss::kOffCpu;
    if (ratio < 1 && phase_lock_explains(step)) return Miss::kPhaseLocked;
    return ratio < 1 && throttles_in(subject_, &step).count > 0 ? Miss::kThrottled
                                                                : Miss::kUnexplained;
  }

  [[nodiscard]] Finding judge(const Seen& seen) const {
    const Run& run = subject_.run();
    std::vector<uint64_t> rates;
    Strings asked_for;
    const double tolerance = subject_.limits["tolerance"];
    double worst = 1;
    std::multimap<double, Violation, std::greater<>> unexplained;  // by how far off
    bool too_short = false;
    Allowance phase_lock;
    Miss heaviest = Miss::kNone;
    for (const Step& step : subject_.model.steps()) {
      if (!has_a_rate(step)) continue;
      const double asked = real(step.in_force.period);
      if (asked_for.empty() || asked_for.back() != grouped(whole(asked)))
        asked_for.push_back(grouped(whole(asked)));
      too_short = too_short || is_too_short(step);
      const double ratio = rate_in(step) / asked;
      rates.push_back(whole(std::round(ratio * asked)));
      if (std::abs(ratio - 1) > std::abs(worst - 1)) worst = ratio;
      const Miss miss = miss_of(step, ratio);
      heaviest = std::max(heaviest, miss);
      if (miss == Miss::kPhaseLocked) phase_lock = phase_lock_in(step);
      if (miss != Miss::kUnexplained) continue;
      // perf_adjust_period() takes an eighth of the step, and once rounded under 16 events away.
      const bool is_small = ratio > 0 && real(last_period_[step.index]) * (1 - ratio) <= 16;
      const EventCounts& counts = subject_.tally.of(subject_.model.event(), &step);
      const double own_share = 1 - share(counts.of_strangers, counts.samples);
      const bool is_misplaced =
          std::abs(ratio - own_share) <= subject_.limits["tolerance"] * own_share;
      unexplained.emplace(std::abs(ratio - 1),
                          Violation{ratio < 1 ? "rate-too-low" : "rate-too-high", "",
                                    concatenated(sign_if(is_small, "small-step"),
                                                 sign_if(is_misplaced, "given-to-others"))});
    }
    const JsonValue metrics = {{"asked", real(subject_.attr().sample_period)},
                               {"rates", rates},
                               {"worst_ratio", worst},
                               {"samples", seen.samples},
                               {"throttles", seen.throttles}};
    if (rates.empty())
      return undecided("no workload ran at a known frequency", "put one first", metrics);
    if (too_short)
      return undecided("a step is too short for the rate to settle", "use a longer workload",
                       metrics);
    const bool limit_fell_near =
        run.max_sample_rate_after < run.max_sample_rate &&
        real(run.max_sample_rate_after) < real(subject_.model.longest_period()) * (1 + tolerance);
    if (real(seen.lost) > subject_.limits["most_lost"] || limit_fell_near) {
      return undecided("samples were lost, or the rate limit fell to the rate asked for",
                       "run it again on a quiet machine", metrics);
    }
    Strings words;
    for (const uint64_t rate : rates) words.push_back(grouped(rate));
    const std::string reason =
        fmt::format("the rate settled at {} Hz for {} asked ({} apart allowed)",
                    join(words, ", then "), join(asked_for, ", then "), percent(tolerance));
    if (heaviest == Miss::kNone) return holds(reason, metrics);
    if (heaviest == Miss::kRounding)
      return undecided("the events are too slow for a whole period to meet the rate: " + reason,
                       "use a lower frequency, or a faster machine", metrics);
    if (heaviest == Miss::kFewEvents) {
      return undecided("a workload causes the event less often than that rate: " + reason,
                       "use a lower frequency, or another workload", metrics);
    }
    if (heaviest == Miss::kOffCpu) {
      return undecided("the workload was off the CPU too often to judge: " + reason,
                       "run on a quieter machine", metrics);
    }
    if (heaviest == Miss::kPhaseLocked) return undecided(phase_lock, reason, metrics);
    if (heaviest == Miss::kThrottled) {
      return undecided("the event was throttled: " + reason,
                       "raise kernel.perf_event_max_sample_rate", metrics);
    }
    Violations misses;
    for (const auto& [off, miss] : unexplained) misses.emplace_back(miss).reason = reason;
    return violated(misses, metrics);
  }

  double settling_;
  double bins_per_octave_;
  std::vector<Intervals> settled_;
  std::vector<uint64_t> last_period_;
  uint64_t last_time_ = 0;
  Series series_;
};

std::vector<Capture> plant_in_rate(const Event& event, double scale) {
  Synthetic made(event, 1000, abi::flag::kFreq, abi::sample::kPeriod);
  made.steady(500, whole(1e6 / scale), [&](uint64_t, uint64_t time) { made.sample(time); });
  return {made.capture()};
}

}  // namespace

CheckType frequency_rate_check() {
  return {
      .name = "frequency-rate",
      .hurts = "profiles in frequency mode, which get too few samples or too many",
      .gauge = Gauge{"worst_ratio", "tolerance", 1},
      .invariant =
          "Frequency mode reaches the rate that was asked for, also after the workload changes "
          "pace.",
      .source =
          "perf_event_open(2), sample_freq: the kernel adjusts the period to achieve the desired "
          "rate.",
      .shapes = {"rate-too-low", "rate-too-high"},
      .limits = {{"tolerance", kShare,
                  "share by which the settled rate may miss the one asked for"},
                 {"rate_from",
                  kWord,
                  "whether the median interval gives the rate, or all samples and the CPU time",
                  {"intervals", "total"}},
                 threshold("settling", kShare, "the start of each step that is not judged"),
                 threshold("least_samples", kCount, "a step too short for this many is not judged"),
                 threshold("most_lost", kCount, "a run that lost more samples is not judged"),
                 threshold("bins_per_octave", kCount, "how finely the median interval is known")},
      .lacks =
          [](const Model& model) {
            return unless(model.attr().has(abi::flag::kFreq) && !model.is_inherited(),
                          "a 'frequency', on one task or on whole CPUs");
          },
      .make = make_check<FrequencyRate>,
      .least_effects = {{"worst_ratio", 0.25}},
      .faults = {{"lower the rate", "share", 0.01, 0.5, kAnyKind,
                  [](const Planting& in) { return plant_in_rate(in.event, 1 - in.size); }},
                 {"raise the rate", "share", 0.01, 0.5, kAnyKind,
                  [](const Planting& in) { return plant_in_rate(in.event, 1 + in.size); }}}};
}

}  // namespace pmucheck
