#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

Finding judge_wakeup(const Subject& subject, const Check::Seen& seen) {
  const Ledger ledger(subject);
  const Attr& attr = subject.attr();
  RingCounts sum;
  Mismatches mismatches;
  uint64_t polls = 0;
  uint64_t woken = 0;
  for (const Step& step : subject.model.steps()) {
    sum.samples += subject.tally.rings(&step).samples;
    sum.bytes += subject.tally.rings(&step).bytes;
    if (!step.woke) continue;
    const Row row = ledger.polled(step);
    ++polls;
    woken += row.due.least;
    mismatches.add(
        settle(row),
        {*step.woke ? "early-wakeup" : "no-wakeup",
         sign_if(step.name == "poll-rdnorm", "never-for-rdnorm")},
        fmt::format("{} {} after {} samples in {} bytes, with a wake-up every {} {}", step.name,
                    *step.woke ? "woke" : "timed out", grouped(sum.samples), grouped(sum.bytes),
                    attr.wakeup, attr.has(abi::flag::kWatermark) ? "bytes" : "samples"));
  }
  const JsonValue metrics = {{"polls", polls},
                             {"due_to_wake", woken},
                             {"wrong", mismatches.total()},
                             {"samples", seen.samples}};
  if (mismatches.total() > 0) return violated(mismatches.beyond(0, polls, "polls"), metrics);
  if (woken == 0) return too_few(seen.samples, "samples", metrics);
  return holds(
      fmt::format("of {} polls, the {} with a wake-up due woke, and no other", polls, woken),
      metrics);
}

std::vector<Capture> plant_missed_wakeups(const Planting& in) {
  Synthetic made(in.event, 1000);
  made.run().events[0].attr.wakeup = 10;
  for (uint64_t round = 1; round <= 10; ++round) {
    made.steady(10, 1000, [&](uint64_t, uint64_t time) { made.sample(time); });
    made.act(op::Poll{}, real(round) <= in.size ? 0 : 1);
  }
  return {made.capture()};
}

}  // namespace

CheckType wakeup_check() {
  return {
      .name = "wakeup",
      .hurts = "tools that poll their ring, and lose records",
      .invariant =
          "poll(2) reports a ring when, and only when, a wake-up has come due since it last did.",
      .source =
          "perf_event_open(2), wakeup_events and wakeup_watermark; poll(2): POLLRDNORM is "
          "equivalent to POLLIN.",
      .shapes = {"no-wakeup", "early-wakeup"},
      .lacks =
          [](const Model& model) {
            const bool polls = std::ranges::any_of(
                model.steps(), [](const Step& step) { return step.woke.has_value(); });
            // A switch record can be written while the runner polls.
            return unless(model.attr().wakeup > 0 && model.run().events.size() == 1 && polls &&
                              !model.attr().has(abi::flag::kContextSwitch) &&
                              !model.follows_children(),
                          "one event on one task with a 'period', 'wakeup_events' or 'watermark', "
                          "and poll steps");
          },
      .make = make_check<CheckByFunction<judge_wakeup>>,
      .faults = {{"miss wake-ups", "polls", 1, 1, kAnyKind, plant_missed_wakeups}}};
}

}  // namespace pmucheck
