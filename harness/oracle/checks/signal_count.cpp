#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

Finding judge_signal_count(const Subject& subject, const Check::Seen& seen) {
  const Ledger ledger(subject);
  const Row overflows = ledger.overflowed();
  const Row signals = ledger.signalled();
  const JsonValue metrics = {{"signals", signals.seen},
                             {"samples", seen.samples},
                             {"expected", overflows.due.least},
                             {"lost", seen.lost},
                             {"throttles", seen.throttles}};
  const std::string reason = fmt::format(
      "of {} overflows that are due, {} gave a sample and {} a signal ({} apart allowed){}",
      overflows.bounds().text(), grouped(seen.samples), grouped(signals.seen),
      subject.limits["signal_slack"], disbelieved_claims(subject));
  Mismatches found;
  const Settlement signalled = settle(signals);
  found.add(signalled,
            {signalled.is_short ? "signals-missing" : "signals-extra",
             signs_of_signals(subject, signalled)},
            reason);
  const bool never_rearmed = subject.run().signal == Signal::kRearm && seen.samples == 1;
  if (const Settlement overflowed = settle(overflows); overflowed.is_short)
    found.add(overflowed, never_rearmed ? "not-rearmed" : "overflows-missing", reason);
  if (const auto finding = found.finding(metrics)) return *finding;
  return are_few(subject, signals.seen) ? too_few(signals.seen, "signals", metrics)
                                        : holds(reason, metrics);
}

/// A run in which `unsignalled` of the overflows give no signal, and the last `dead` never come.
std::vector<Capture> plant_in_signals(const Event& event, double unsignalled, double dead) {
  constexpr uint64_t kOverflows = 1000;
  Synthetic made(event, 1'000'000);
  uint64_t signals = 0;
  made.steady(kOverflows, 1'000'000, [&](uint64_t i, uint64_t time) {
    if (real(kOverflows - i) <= dead * kOverflows) return;
    made.sample(time);
    signals += is_hit(unsignalled, i) ? 0 : 1;
  });
  made.act(op::End{}, signals);
  return {made.capture()};
}

}  // namespace

CheckType signal_count_check() {
  return {
      .name = "signal-count",
      .hurts = "profilers and debuggers that take a signal at each overflow",
      .invariant = "Each overflow gives one signal, and an event that is re-armed overflows again.",
      .source = "perf_event_open(2), \"Overflow handling\", PERF_EVENT_IOC_REFRESH and sigtrap.",
      .shapes = {"signals-missing", "signals-extra", "not-rearmed", "overflows-missing"},
      .limits = with_ledger_limits(
          {{"signal_slack", kCount, "by how many signals and samples may differ"},
           least_records()}),
      .understands = one_period_throughout(),
      .lacks =
          [](const Model& model) {
            return unless(model.run().signal != Signal::kNone && model.has_fixed_period(),
                          "a 'signal' and a 'period'");
          },
      .make = make_check<CheckByFunction<judge_signal_count>>,
      .needs_reference = true,
      .allows_drops = true,
      .faults = {{"drop signals", "share", 1e-3, 0.05, kAnyKind,
                  [](const Planting& in) { return plant_in_signals(in.event, in.size, 0); }},
                 {"stop overflowing", "share", 1e-3, 0.2, kAnyKind,
                  [](const Planting& in) { return plant_in_signals(in.event, 0, in.size); }}}};
}

}  // namespace pmucheck
