// When a ring is too small, the samples and the losses add up to the overflows.

#include "oracle/examine/due.h"
#include "oracle/examine/stalls.h"
#include "oracle/examine/synthetic.h"

namespace pmucheck {
namespace {

class LossAccounting final : public Check {
 public:
  explicit LossAccounting(const Subject& subject) : subject_(subject) {}

  void on_lost(const Lost& lost) override { in_records_ += lost.count; }
  void on_sample(const Sample& sample) override { last_sampled_ = sample.time; }

  Finding finish(const Seen& seen) override {
    const Due due = overflows_due(subject_, seen);
    // A LOST record is written when a later record fits, so it holds what was lost until a drain.
    std::optional<uint64_t> read;
    for (const Step& step : subject_.model.steps()) {
      if (step.drains && step.begin <= last_sampled_) read = step.reading.lost;
    }
    const uint64_t accounted = seen.samples + seen.lost;
    const JsonValue metrics = {{"samples", seen.samples},
                               {"lost_in_records", in_records_},
                               {"lost_in_read", read},
                               {"expected", due.expected},
                               {"throttles", seen.throttles}};
    const std::string reason =
        fmt::format("{} samples and {} losses make {}, where {} overflows are due",
                    grouped(seen.samples), grouped(seen.lost), grouped(accounted), due.text());
    // THROTTLE records are lost with the samples and counted with them, so they may not show.
    const uint64_t running = subject_.final_reading().value_or(Reading{}).running;
    const uint64_t rate_limit =
        std::min(subject_.run().max_sample_rate, subject_.run().max_sample_rate_after);
    const bool near_limit =
        subject_.kind() != Kind::kSoftware && rate_limit > 0 &&
        share(due.expected, running) * 1e9 > subject_.limits["near_rate_limit"] * real(rate_limit);
    if (seen.throttles > 0 || near_limit) {
      return undecided("the rate is too near the kernel's limit to tell loss from throttling",
                       "use a longer period, or raise kernel.perf_event_max_sample_rate", metrics);
    }
    const auto samples = [](const Event& event) { return !only_counts(event.attr); };
    if (std::ranges::count_if(subject_.run().events, samples) > 1) {
      return undecided("a LOST record does not say which of the ring's events lost the samples",
                       "let one event sample", metrics);
    }
    if (due.phase_lock_explains(accounted)) return maybe_phase_locked(reason, metrics);
    const bool maybe_side_band =
        accounted > due.most && seen.samples <= due.most && subject_.model.writes_side_band();
    const bool lost_enough = seen.lost > due.most - due.least;
    Violations found;
    if (accounted < due.least) found.push_back({"losses-uncounted", reason});
    if (accounted > due.most && !maybe_side_band) found.push_back({"losses-overcounted", reason});
    // What is lost after the drain is reported too if a record fits again: in a ring that is read
    // all the time, or where some records are smaller than others.
    const bool fits_again = subject_.run().drains || subject_.model.writes_side_band() ||
                            subject_.attr().samples(abi::sample::kCallchain);
    const uint64_t most_in_records =
        fits_again ? subject_.final_reading()->lost.value_or(0) : read.value_or(0);
    // A read may also count samples that were dropped before they reached the ring.
    if (read && lost_enough &&
        (in_records_ > most_in_records || in_records_ + (due.most - due.least) < *read)) {
      found.push_back(
          {"records-differ-from-read",
           fmt::format(
               "LOST records count {} and a read at the drain counted {} ({} apart allowed)",
               grouped(in_records_), grouped(*read), grouped(due.most - due.least))});
    }
    if (!found.empty()) return violated(found, metrics);
    if (maybe_side_band) {
      return undecided("the losses take in records that are not samples: " + reason,
                       "leave out the command, and 'attr'", metrics);
    }
    if (!lost_enough) {
      return undecided("too little was lost to judge: " + reason,
                       "use a smaller ring or a shorter period", metrics);
    }
    return holds(reason, metrics);
  }

 private:
  Subject subject_;
  uint64_t in_records_ = 0;
  uint64_t last_sampled_ = 0;
};

std::vector<Capture> plant_uncounted_losses(const Event& event, const Limits& /*limits*/,
                                            double size) {
  constexpr uint64_t kOverflows = 2000;
  constexpr uint64_t kKept = 100;
  Synthetic made(event, 1'000'000);
  const uint64_t lost = kOverflows - kKept - whole(size * kOverflows);
  made.steady(kOverflows, 1'000'000,
              [&](uint64_t i, uint64_t time) {
                if (i < kKept) made.sample(time);
              })
      .readings[0]
      .lost = lost;
  made.act(op::Drain{});
  made.add(Lost{Synthetic::at(0), lost});
  return {made.capture()};
}

}  // namespace

CheckType loss_accounting_check() {
  return {
      .name = "loss-accounting",
      .hurts = "tools that report how many samples they lost",
      .invariant = "When a ring is too small, the samples and the losses add up to the overflows.",
      .source = "perf_event_open(2), PERF_RECORD_LOST and PERF_FORMAT_LOST.",
      .shapes = {"losses-uncounted", "losses-overcounted", "records-differ-from-read"},
      .limits =
          with_due_limits({{"near_rate_limit",
                            LimitSpec::Unit::kShare,
                            "a run that samples at more of the kernel's rate limit is not judged",
                            {},
                            false}}),
      .understands = one_period_throughout(),
      .lacks =
          [](const Model& model) {
            return unless(
                model.has_fixed_period() && std::ranges::any_of(model.steps(), &Step::drains) &&
                    !model.follows_children() && !model.attr().has(abi::flag::kContextSwitch),
                "a 'period' on one task, and a step 'drain' between two workloads");
          },
      .make = make_check<LossAccounting>,
      .needs_reference = true,
      .faults = {
          {"leave losses uncounted", "share", 5e-4, 0.2, all_kinds(), plant_uncounted_losses}}};
}

}  // namespace pmucheck
