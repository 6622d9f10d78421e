// In frequency mode, no one sample outweighs all the others, nor do a few that no time could hold.

#include "oracle/examine/check.h"
#include "oracle/examine/series.h"
#include "oracle/examine/synthetic.h"

namespace pmucheck {
namespace {

class PeriodOutlier final : public LoopedCheck<PeriodOutlier> {
 public:
  explicit PeriodOutlier(const Subject& subject) : LoopedCheck(subject) {}

  void on_sample(const Sample& sample) override {
    sum_ += real(sample.period);
    Alike& alike = by_bits_[std::bit_width(sample.period)];
    alike = {alike.samples + 1, alike.sum + real(sample.period)};
    first_time_ = std::min(first_time_, sample.time);
    last_time_ = std::max(last_time_, sample.time);
    series_.add(sample.time, sample.period);
    if (sample.period > largest_.period)
      largest_ = {sample.period, sample.time, sample.ip, sample.tid};
  }

  Finding finish(const Seen& seen) override {
    Finding finding = judge(seen);
    if (seen.samples > 0) series_.keep(largest_.time, largest_.period);
    finding.series = series_.json("time", "period");
    return finding;
  }

 private:
  [[nodiscard]] Finding judge(const Seen& seen) const {
    const double largest_share = sum_ > 0 ? real(largest_.period) / sum_ : 0;
    const std::string address = fmt::format("{:#x}", largest_.ip);
    const JsonValue metrics = {{"samples", seen.samples},       {"period_sum", whole(sum_)},
                               {"period_max", largest_.period}, {"largest_share", largest_share},
                               {"largest_time", largest_.time}, {"largest_address", address},
                               {"largest_tid", largest_.tid}};
    const double least = subject_.limits["least_samples"];
    if (real(seen.samples) < least) {
      return short_of_samples(
          fmt::format("{} samples are too few to judge; it takes {}", seen.samples, least),
          "sample a longer workload, or at a higher frequency", metrics);
    }
    if (sum_ == 0) return violated("no-periods", "every sample has a period of 0", metrics);
    const double allowed = subject_.limits["largest_share"];
    if (largest_share <= allowed) {
      if (const auto reason = impossible_periods(allowed, seen.samples))
        return violated("periods-outrun-time", *reason, metrics);
      return holds(fmt::format("the largest of {} periods is {} of their sum; {} allowed",
                               grouped(seen.samples), percent(largest_share), percent(allowed)),
                   metrics);
    }
    if (subject_.model.in_force_at(largest_.time).period != subject_.model.longest_period()) {
      return undecided("the largest period was taken at a lower frequency than others",
                       "keep one frequency throughout", metrics);
    }
    return violated("one-period-dominates",
                    fmt::format("one sample of {}, at time {}.{:09} and address {}, holds {} of "
                                "all periods with {}; {} allowed",
                                grouped(seen.samples), largest_.time / 1'000'000'000,
                                largest_.time % 1'000'000'000, address, percent(largest_share),
                                grouped(largest_.period), percent(allowed)),
                    metrics);
  }

  /// A period is impossible if the whole run had no time for that many events. This gives a reason
  /// if such periods make up more than the share `allowed` of all.
  [[nodiscard]] std::optional<std::string> impossible_periods(double allowed,
                                                              uint64_t samples) const {
    if (!subject_.model.attr().samples(abi::sample::kTime)) return std::nullopt;
    const double time = real(last_time_ - first_time_) + subject_.limits["unseen_start"];
    const uint64_t most = whole(time * subject_.limits["fastest_pace"]);
    Alike giants;
    for (size_t bits = static_cast<size_t>(std::bit_width(most)) + 1; bits < by_bits_.size();
         ++bits)
      giants = {giants.samples + by_bits_[bits].samples, giants.sum + by_bits_[bits].sum};
    if (giants.sum <= allowed * sum_) return std::nullopt;
    return fmt::format(
        "{} of {} samples hold {} of all periods, with up to {} each, where {} has room for {} "
        "events; {} allowed",
        grouped(giants.samples), grouped(samples), percent(giants.sum / sum_),
        grouped(largest_.period), duration_text(time), grouped(most), percent(allowed));
  }

  struct Alike {
    uint64_t samples = 0;
    double sum = 0;
  };
  struct Largest {
    uint64_t period = 0;
    uint64_t time = 0;
    uint64_t ip = 0;
    uint32_t tid = 0;
  };

  double sum_ = 0;
  std::array<Alike, 65> by_bits_{};  // that a period takes
  uint64_t first_time_ = UINT64_MAX;
  uint64_t last_time_ = 0;
  Largest largest_;
  Series series_;
};

/// Every `spacing`-th of 1,000 periods is `size` periods longer.
std::vector<Capture> plant_outliers(const Event& event, uint64_t spacing, double size) {
  constexpr uint64_t kPeriod = 100'000;
  Synthetic made(event, 1000, abi::flag::kFreq, abi::sample::kPeriod);
  for (uint64_t i = 0; i < 1000; ++i) {
    made.sample(i).sample.period =
        i % spacing == spacing / 2 ? whole(kPeriod * (1 + size)) : kPeriod;
  }
  return {made.capture()};
}

}  // namespace

CheckType period_outlier_check() {
  return {.name = "period-outlier",
          .hurts = "profiles in frequency mode, which a few samples outweigh",
          .gauge = Gauge{"largest_share", "largest_share"},
          .invariant =
              "In frequency mode no sample, the ramp included, holds over half of its event's "
              "periods, and no few samples do so with periods that their time cannot hold.",
          .source =
              "perf_event_open(2), sample_freq: the kernel adjusts the period to reach the rate; "
              "profilers weigh each sample by its period.",
          .shapes = {"one-period-dominates", "periods-outrun-time", "no-periods"},
          .limits = {{"largest_share", kShare, "share of all periods that one sample may hold"},
                     threshold("fastest_pace", kCount, "events that a nanosecond can hold"),
                     threshold("unseen_start", kNanoseconds,
                               "time that may have passed before the first sample"),
                     threshold("least_samples", kCount, "fewer samples than this are not judged")},
          .lacks =
              [](const Model& model) {
                if (model.attr().has(abi::flag::kFreq))
                  return unless(model.attr().samples(abi::sample::kPeriod),
                                "samples with the field PERIOD");
                return std::string(model.run().is_of_a_case() ? "frequency mode ('frequency: N')"
                                                              : "frequency mode (-F N)");
              },
          .make = make_check<PeriodOutlier>,
          .recording_id = "frequency.outlier",
          .least_effects = {{"largest_share", 0.05}},
          .faults = {{"inflate one period of 1,000", "periods", 1, 10'000, kAnyKind,
                      [](const Planting& in) { return plant_outliers(in.event, 1000, in.size); }},
                     {"inflate 200 periods of 1,000", "periods", 1, 1e9, kAnyKind,
                      [](const Planting& in) { return plant_outliers(in.event, 5, in.size); }}}};
}

}  // namespace pmucheck
