// The kernel lowers its limit on the sample rate when the PMU's interrupts take too long.

#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

Finding judge_rate_limit(const Subject& subject, const Check::Seen& seen) {
  const Run& run = subject.run();
  const uint64_t before = run.max_sample_rate;
  const uint64_t after = run.max_sample_rate_after;
  const JsonValue metrics = {{"before", before}, {"after", after}, {"samples", seen.samples}};
  if (before == 0 || run.tick == 0)
    return undecided("the rate limit or the tick is unknown", "mount /proc", metrics);
  const std::string change =
      fmt::format("kernel.perf_event_max_sample_rate went from {} to {} over {} samples",
                  grouped(before), grouped(after), grouped(seen.samples));
  if (after < 1'000'000'000 / run.tick && after < before)
    return violated("under-one-a-tick", change + ", which is under one sample a tick", metrics);
  if (after < before) return holds(change, metrics);
  if (run.handler_time == 0 || real(run.handler_time) > subject.limits["least_handler_time"]) {
    return undecided("the PMU's handler may have kept to the time that it is allowed",
                     "give the case 'needs: {cpu_time_max_percent: 1}'", metrics);
  }
  if (real(seen.samples) < subject.limits["averaged_samples"])
    return too_few(seen.samples, "samples", metrics);
  return violated(
      "not-lowered",
      fmt::format("{}, though the PMU's handler is allowed only {} ns", change, run.handler_time),
      metrics);
}

std::vector<Capture> plant_unlowered_limit(const Planting& in) {
  Synthetic made(in.event, 100'000);
  made.steady(1000, 100'000, [&](uint64_t /*i*/, uint64_t time) { made.sample(time); });
  made.run().max_sample_rate = 100'000;
  made.run().max_sample_rate_after = in.size > 0 ? 100'000 : 10'000;
  made.run().handler_time = in.size > 0 ? 100 : 1000;
  return {made.capture()};
}

}  // namespace

CheckType rate_limit_check() {
  return {
      .name = "rate-limit",
      .hurts = "machines on which PMU interrupts are slow",
      .invariant =
          "When the PMU's interrupts take more than their share of the CPU, the kernel lowers its "
          "limit on the sample rate, to no less than one sample a tick.",
      .source = "Documentation/admin-guide/sysctl/kernel.rst, perf_cpu_time_max_percent.",
      .shapes = {"not-lowered", "under-one-a-tick"},
      .limits = {threshold("least_handler_time", kNanoseconds,
                           "no handler that writes a sample is done in this time"),
                 threshold(
                     "averaged_samples", kCount,
                     "samples after which the kernel's average has come near the handler's time")},
      .lacks =
          [](const Model& model) {
            return unless(kind_of(model.attr()) == Kind::kHardware, "a hardware event");
          },
      .make = make_check<CheckByFunction<judge_rate_limit>>,
      .faults = {{"keep the limit", "times", 1, 1, kOnHardware, plant_unlowered_limit}}};
}

}  // namespace pmucheck
