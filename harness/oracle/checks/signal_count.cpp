// Each overflow gives one signal, and an event that is re-armed overflows again.

#include "oracle/examine/due.h"
#include "oracle/examine/mismatches.h"
#include "oracle/examine/stalls.h"
#include "oracle/examine/synthetic.h"

namespace pmucheck {
namespace {

class SignalCount final : public Check {
 public:
  explicit SignalCount(const Subject& subject) : subject_(subject) {}

  Finding finish(const Seen& seen) override {
    const Run& run = subject_.run();
    const uint64_t signals = subject_.model.signals();
    Due due = overflows_due(subject_, seen);
    // An event is off until its handler has re-armed it, so only the workload's own events are
    // owed.
    if (const auto caused = subject_.model.events_due(); caused && run.signal == Signal::kRearm) {
      due.least = std::min(due.least, *caused / subject_.attr().sample_period);
    }
    const JsonValue metrics = {{"signals", signals},
                               {"samples", seen.samples},
                               {"expected", due.expected},
                               {"lost", seen.lost},
                               {"throttles", seen.throttles}};
    const uint64_t slack = whole(subject_.limits["signal_slack"]);
    const std::string reason = fmt::format(
        "of {} overflows that are due, {} gave a sample and {} a signal ({} apart allowed)",
        due.text(), grouped(seen.samples), grouped(signals), slack);
    if (run.signal == Signal::kSigtrap && signals < seen.samples &&
        subject_.attr().is_software(abi::software::kContextSwitches)) {
      return undecided("the switches before one return to user mode share a SIGTRAP: " + reason,
                       "use 'signal: overflow'", metrics);
    }
    Violations found;
    if (signals + slack < seen.samples) found.push_back({"signals-missing", reason});
    if (signals > seen.samples + seen.lost + signals_by_watermark(subject_, seen) + slack)
      found.push_back({"signals-extra", reason});
    const bool phase_locked = due.phase_lock_explains(seen.samples + seen.lost);
    const bool clock_stopped = subject_.kind() == Kind::kClock && seen.throttles > 0;
    if (seen.samples + seen.lost < due.least && !clock_stopped && !phase_locked) {
      const bool never_rearmed = run.signal == Signal::kRearm && seen.samples == 1;
      found.push_back({never_rearmed ? "not-rearmed" : "overflows-missing", reason});
    }
    if (!found.empty()) return violated(found, metrics);
    if (phase_locked) return maybe_phase_locked(reason, metrics);
    return are_few(subject_, signals) ? too_few(signals, "signals", metrics)
                                      : holds(reason, metrics);
  }

 private:
  Subject subject_;
};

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
      .limits = with_due_limits(
          {{"signal_slack", LimitSpec::Unit::kCount, "by how many signals and samples may differ"},
           least_records()}),
      .understands = one_period_throughout(),
      .lacks =
          [](const Model& model) {
            return unless(model.run().signal != Signal::kNone && model.has_fixed_period(),
                          "a 'signal' and a 'period'");
          },
      .make = make_check<SignalCount>,
      .needs_reference = true,
      .expects_rearming = true,
      .faults = {{"drop signals", "share", 1e-3, 0.05, all_kinds(),
                  [](const Event& event, const Limits&, double size) {
                    return plant_in_signals(event, size, 0);
                  }},
                 {"stop overflowing", "share", 1e-3, 0.2, all_kinds(),
                  [](const Event& event, const Limits&, double size) {
                    return plant_in_signals(event, 0, size);
                  }}}};
}

}  // namespace pmucheck
