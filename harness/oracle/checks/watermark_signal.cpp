#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

Finding judge_watermark_signal(const Subject& subject, const Check::Seen& /*seen*/) {
  const Ledger ledger(subject);
  const Row row = ledger.woken();
  const JsonValue metrics = {
      {"signals", row.seen}, {"expected", row.due.least}, {"bytes", subject.tally.rings().bytes}};
  const std::string reason =
      fmt::format("{} signals for {} watermarks that switch records passed ({} apart allowed)",
                  row.seen, row.due.least, subject.limits["slack"]);
  if (settle(row).is_violated())
    return violated(row.seen == 0 ? "no-signal" : "signals-differ", reason, metrics);
  return row.bounds().least == 0 ? too_few(row.due.least, "watermarks", metrics)
                                 : holds(reason, metrics);
}

std::vector<Capture> plant_unsignalled_watermarks(const Planting& in) {
  Synthetic made(in.event, 1, abi::flag::kContextSwitch | abi::flag::kWatermark);
  Attr& attr = made.run().events[0].attr;
  attr.wakeup = 10 * Synthetic::kRecordSize;
  made.steady(201, 1000, [&](uint64_t i, uint64_t time) {
    made.add(Switch{Synthetic::at(time), i % 2 == 0});
  });
  made.act(op::End{}, 20 - whole(20 * in.size));
  return {made.capture()};
}

}  // namespace

CheckType watermark_signal_check() {
  return {
      .name = "watermark-signal",
      .hurts = "tools that wait for a signal to read their ring",
      .invariant =
          "A ring that passes its watermark signals its owner, also when no sample filled it.",
      .source =
          "perf_event_open(2), wakeup_watermark and \"Overflow handling\": notifications are "
          "captured by poll(2) or by a signal.",
      .shapes = {"no-signal", "signals-differ"},
      .limits = {{"slack", kCount, "by how many signals and watermarks may differ"}},
      .lacks =
          [](const Model& model) {
            const Attr& attr = model.attr();
            return unless(
                attr.is_software(abi::software::kDummy) && attr.has(abi::flag::kWatermark) &&
                    attr.has(abi::flag::kContextSwitch) && model.run().signal == Signal::kOverflow,
                "the event dummy with 'switches', a 'watermark' and 'signal: overflow'");
          },
      .make = make_check<CheckByFunction<judge_watermark_signal>>,
      .needs_samples = false,
      .faults = {{"drop signals", "share", 0.05, 0.25, kOnSoftware, plant_unsignalled_watermarks}}};
}

}  // namespace pmucheck
