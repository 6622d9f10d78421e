// In frequency mode, the periods of an instance add up to what it counted.

#include <cmath>

#include "oracle/examine/series.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class PeriodWeight final : public LoopedCheck<PeriodWeight> {
 public:
  explicit PeriodWeight(const Subject& subject)
      : LoopedCheck(subject),
        model_(subject.model),
        instances_(subject.attr(), subject.run().system_wide),
        exact_(subject.kind() == Kind::kSoftware),
        tolerance_(subject.limits["tolerance"]),
        skid_(exact_ ? 0 : subject.limits["skid"]),
        lag_ratio_(exact_ ? 0 : subject.limits["lag_ratio"]) {}

  void on_lost(const Lost& /*lost*/) override { ++losses_; }

  void on_sample(const Sample& sample) override {
    if (sample.counts.empty()) return;
    series_.add(sample.time, sample.period);
    const uint64_t value = sample.counts[0].value;
    Instance& state = instances_.of(sample);
    if (value < state.value) {  // a new thread with the id of a dead one
      settle(state, sample.tid);
      state = {};
    }
    if (state.period == 0 && value < sample.period) reads_behind_ = true;
    const uint64_t rise = value - state.value;
    // IOC_PERIOD forces an overflow, and the event that makes it is taken out of the next period.
    const uint64_t changes = model_.in_force_at(sample.time).period_changes;
    const bool disturbed = changes != std::exchange(state.changes_before, state.changes);
    state.changes = changes;
    // A rise that may span lost samples says nothing of this sample's period.
    // Nor does one around a period under the skid. The overshoot is forgotten, and an overflow that
    // comes while the interrupt is still masked gives no sample until the tick re-arms the counter.
    const bool within_skid =
        real(sample.period) <= skid_ || (state.period != 0 && real(state.period) <= skid_);
    if (state.losses == losses_ && !disturbed && (exact_ || !within_skid)) {
      if (state.samples++ == 0) state.first_time = sample.time;
      state.last_time = sample.time;
      state.claimed += real(sample.period);
      state.counted += real(rise);
      state.claimed_before += real(state.period == 0 ? rise : state.period);
      // An overshoot is taken off the next period, unless it is a whole period.
      state.ahead =
          std::max(state.ahead + real(sample.period) - real(rise), -2 * real(sample.period));
      state.most_ahead = std::max(state.most_ahead, whole(state.ahead));
      state.miss += real(distance(rise, sample.period));
      state.miss_before += real(distance(rise, state.period == 0 ? sample.period : state.period));
      if (state.period != 0 && rise != state.period) state.last_unlike = value;
    }
    state.value = value;
    state.period = sample.period;
    state.losses = losses_;
  }

  Finding finish(const Seen& seen) override {
    Finding finding = judge(seen);
    for (Violation& violation : finding.violations) {
      if (reads_behind_) violation.signs.emplace_back("one-period-behind");
    }
    finding.series = series_.json("time", "period");
    return finding;
  }

 private:
  Finding judge(const Seen& seen) {
    for (const auto& [key, state] : instances_.all()) settle(state, key.second);
    const JsonValue metrics = {
        {"samples", seen.samples},    {"instances", judged_},
        {"instances_off", off_},      {"period_sum", whole(claimed_)},
        {"counted", whole(counted_)}, {"periods_to_count", counted_ > 0 ? claimed_ / counted_ : 0},
        {"lost", seen.lost}};
    if (judged_ == 0) {
      return short_of_samples("no sample follows another without loss, at a period above the skid",
                              "sample a longer workload", metrics);
    }
    if (off_ == 0 && ahead_.total() > 0) return violated(ahead_.examples(), metrics);
    if (off_ == 0) {
      return holds(fmt::format("in each of {} instances the periods meet the count {}: {} for {}",
                               judged_, exact_ ? "exactly" : "within " + percent(tolerance_),
                               grouped(whole(claimed_)), grouped(whole(counted_))),
                   metrics);
    }
    const std::string reason = fmt::format(
        "{} of {} instances are off: {} add up to {} for a count of {} ({} apart allowed)", off_,
        judged_, worst_tid_ != 0 ? fmt::format("the periods of tid {}", worst_tid_) : "the periods",
        grouped(whole(worst_.claimed)), grouped(whole(worst_.counted)),
        grouped(whole(allowed(worst_))));
    Violations found;
    if (lagging_ < off_)
      found.push_back(
          {"periods-differ", reason, sign_if(is_off_at_start_, "first-overflow-thrice")});
    if (lagging_ > 0) {
      found.push_back({"period-is-next",
                       reason + "; PERIOD holds the period just armed, not the one that elapsed"});
    }
    return violated(found, metrics);
  }

  static constexpr uint64_t kFirstEvents = 3;

  struct Instance {
    uint64_t value = 0;
    uint64_t period = 0;
    uint64_t losses = 0;
    uint64_t changes = 0;  // of the frequency, at the last sample and at the one before
    uint64_t changes_before = 0;
    uint64_t samples = 0;  // that are judged
    uint64_t first_time = 0;
    uint64_t last_time = 0;
    double claimed = 0;
    double counted = 0;
    double claimed_before = 0;  // the sum if each PERIOD belonged to the next sample
    double miss = 0;            // between each rise and its PERIOD, added up
    double miss_before = 0;     // the same for the previous PERIOD
    double ahead = 0;           // how far the latest periods have outrun their rises
    uint64_t most_ahead = 0;
    uint64_t last_unlike = 0;  // the count after the last rise that was not the previous PERIOD
  };

  [[nodiscard]] double allowed(const Instance& state) const {
    const uint64_t period = whole(state.claimed) / std::max<uint64_t>(state.samples, 1);
    const Allowance dropped =
        dropped_by_ticks(subject_, above(state.last_time, state.first_time), period);
    return (tolerance_ * state.counted) + skid_ + real(dropped.fewer * period);
  }
  [[nodiscard]] double excess(const Instance& state, double claimed) const {
    // Skid only ever adds to the count.
    const double room = claimed > state.counted ? tolerance_ * state.counted : allowed(state);
    return std::abs(claimed - state.counted) - room;
  }

  /// At a changing pace the errors of single periods cancel out in the sum. Without kernel mode,
  /// the count has nothing of the handler, so only skid can put the periods ahead of it.
  void judge_lead(const Instance& state) {
    if (exact_ || !subject_.run().is_of_a_case() ||
        !subject_.attr().has(abi::flag::kExcludeKernel) ||
        subject_.attr().has(abi::flag::kPreciseMask))
      return;
    const uint64_t allowed = whole(subject_.limits["most_skid"]);
    const bool lags = state.miss_before < state.miss;
    ahead_.unless(state.most_ahead <= allowed, lags ? "period-is-next" : "periods-differ",
                  "the periods of some samples in a row claim {} events more than were counted for "
                  "them ({} allowed){}",
                  grouped(state.most_ahead), grouped(allowed),
                  lags ? "; PERIOD holds the period just armed, not the one that elapsed" : "");
  }

  void settle(const Instance& state, uint32_t tid) {
    if (state.claimed == 0 && state.counted == 0) return;
    ++judged_;
    claimed_ += state.claimed;
    counted_ += state.counted;
    if (excess(state, state.claimed) <= 0) {
      judge_lead(state);
      return;
    }
    // At the tiny periods of a ramp, a counter that runs on in the handler blurs the sums.
    const bool follows_previous =
        excess(state, state.claimed_before) <= 0 || state.miss_before * lag_ratio_ < state.miss;
    if (exact_ ? state.last_unlike == 0 : follows_previous) ++lagging_;
    is_off_at_start_ = is_off_at_start_ && state.last_unlike <= kFirstEvents;
    if (++off_ == 1 || excess(state, state.claimed) > excess(worst_, worst_.claimed)) {
      worst_ = state;
      worst_tid_ = tid;
    }
  }

  const Model& model_;
  Instances<Instance> instances_;
  bool exact_;
  double tolerance_;
  double skid_;
  double lag_ratio_;
  uint64_t losses_ = 0;
  uint64_t judged_ = 0;
  uint64_t off_ = 0;
  uint64_t lagging_ = 0;
  bool is_off_at_start_ = true;  // alone, in every instance that is off
  bool reads_behind_ = false;    // A first sample has a count of under its period.
  double claimed_ = 0;
  double counted_ = 0;
  Mismatches ahead_;
  Series series_;
  Instance worst_;
  uint32_t worst_tid_ = 0;
};

std::vector<Capture> plant_heavy_periods(const Planting& in) {
  constexpr uint64_t kPeriod = 1'000'000;
  Synthetic made(in.event, 1000, abi::flag::kFreq, abi::sample::kPeriod | abi::sample::kRead);
  for (uint64_t i = 1; i <= 1000; ++i) {
    Synthetic::Made& sample = made.sample(i);
    sample.sample.period = whole(kPeriod * (1 + in.size));
    sample.counts = {{i * kPeriod}};
  }
  return {made.capture()};
}

}  // namespace

CheckType period_weight_check() {
  return {.name = "period-weight",
          .hurts = "profiles in frequency mode, whose samples get wrong weights",
          .gauge = Gauge{"periods_to_count", "tolerance", 1},
          .invariant =
              "In each instance (id, and thread if inherited) the periods add up to the event's "
              "own value at its last sample.",
          .source =
              "perf_event_open(2), PERF_SAMPLE_PERIOD; profilers take it for the events that the "
              "sample stands for.",
          .shapes = {"period-is-next", "periods-differ"},
          .limits = {{"tolerance", kShare, "share by which the periods may miss the count"},
                     {"skid", kCount, "events between an overflow and its interrupt, at most"},
                     {"most_skid", kCount, "events by which periods may run ahead of the count"},
                     maskable_skid(),
                     threshold(
                         "lag_ratio", kCount,
                         "PERIOD lags if the previous one meets the rises this many times better")},
          .lacks = [](const Model& model) -> std::string {
            const Attr& attr = model.attr();
            if (kind_of(attr) == Kind::kClock)
              return "an event other than a clock, whose period is fixed";
            const bool fit = attr.has(abi::flag::kFreq) && attr.samples(abi::sample::kPeriod) &&
                             attr.samples(abi::sample::kRead);
            if (fit) return "";
            if (attr.has(abi::flag::kFreq) && !model.run().is_of_a_case()) {
              return attr.samples(abi::sample::kRead) ? "samples with the field PERIOD"
                                                      : "the count in each sample (-e EVENT:S)";
            }
            return fmt::format("frequency mode with the count in each sample ({})",
                               model.run().is_of_a_case() ? "'frequency: N' and 'events: EVENT:S'"
                                                          : "-F N -e EVENT:S");
          },
          .make = make_check<PeriodWeight>,
          .recording_id = "frequency.weight",
          .least_effects = {{"periods_to_count", 0.05}},
          .faults = {{"inflate the periods", "share", 2e-6, 0.1, kOffClocks, plant_heavy_periods}}};
}

}  // namespace pmucheck
