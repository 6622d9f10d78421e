#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

Finding judge_loss_accounting(const Subject& subject, const Check::Seen& seen) {
  const Ledger ledger(subject);
  const Row row = ledger.overflowed();
  const Settlement settled = settle(row);
  const uint64_t in_records = subject.tally.rings().lost;
  // A LOST record is written when a later record fits, so it holds what was lost until a drain.
  std::optional<uint64_t> read;
  for (const Step& step : subject.model.steps()) {
    if (step.drains && step.begin <= subject.records().last_time) read = step.reading.lost;
  }
  const JsonValue metrics = {{"samples", seen.samples},
                             {"lost_in_records", in_records},
                             {"lost_in_read", read},
                             {"expected", row.due.least},
                             {"throttles", seen.throttles}};
  const std::string reason = fmt::format(
      "{} samples and {} losses make {}, where {} overflows are due{}", grouped(seen.samples),
      grouped(seen.lost), grouped(row.seen), row.bounds().text(), disbelieved_claims(subject));
  Mismatches found;
  found.add(settled, settled.is_short ? "losses-uncounted" : "losses-overcounted", reason);
  // What is lost after the drain is reported too if a record fits again: in a ring that is read
  // all the time, or where some records are smaller than others.
  const bool fits_again = subject.run().drains || subject.model.writes_side_band() ||
                          subject.attr().samples(abi::sample::kCallchain);
  const uint64_t spread = row.bounds().most - row.bounds().least;
  const bool lost_enough = seen.lost > spread;
  if (read && lost_enough && subject.tally.rings().samples == seen.samples) {
    // A read may also count samples that were dropped before they reached the ring.
    const Range due{above(*read, spread),
                    fits_again ? subject.final_reading()->lost.value_or(0) : *read};
    found.unless(due.holds(in_records), "records-differ-from-read",
                 "LOST records count {} and a read at the drain counted {} ({} apart allowed)",
                 grouped(in_records), grouped(*read), grouped(spread));
  }
  if (const auto finding = found.finding(metrics)) return *finding;
  if (lost_enough) return holds(reason, metrics);
  return undecided("too little was lost to judge: " + reason,
                   "use a smaller ring or a shorter period", metrics);
}

std::vector<Capture> plant_uncounted_losses(const Planting& in) {
  constexpr uint64_t kOverflows = 2000;
  constexpr uint64_t kKept = 100;
  Synthetic made(in.event, 1'000'000);
  const uint64_t lost = kOverflows - kKept - whole(in.size * kOverflows);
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
      .limits = with_ledger_limits(),
      .understands = one_period_throughout(),
      .lacks =
          [](const Model& model) {
            return unless(
                model.has_fixed_period() && std::ranges::any_of(model.steps(), &Step::drains) &&
                    !model.follows_children() && !model.attr().has(abi::flag::kContextSwitch),
                "a 'period' on one task, and a step 'drain' between two workloads");
          },
      .make = make_check<CheckByFunction<judge_loss_accounting>>,
      .needs_reference = true,
      .faults = {{"leave losses uncounted", "share", 5e-4, 0.2, kAnyKind, plant_uncounted_losses}}};
}

}  // namespace pmucheck
