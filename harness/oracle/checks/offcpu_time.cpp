#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class OffcpuTime final : public Check {
 public:
  explicit OffcpuTime(const Subject& subject) : Check(subject) {}

  void on_switch(const Switch& change) override {
    if (!change.out && out_since_ &&
        &subject_.model.step_at(*out_since_) == &subject_.model.step_at(change.time)) {
      off_cpu_ += above(change.time, *out_since_);
    }
    out_since_ = change.out ? std::optional(change.time) : std::nullopt;
  }

  Finding finish(const Seen& /*seen*/) override {
    const uint64_t slept = subject_.model.total(&Work::slept);
    const uint64_t cpu_time = subject_.model.total(&Work::cpu_time);
    uint64_t elapsed = 0;
    for (const Step& step : subject_.model.steps())
      elapsed += step.in_force.enabled || step.toggled_by_exec ? step.end - step.begin : 0;
    // A sleep is timed from before the switch out, and a wake-up can be late by any amount.
    const uint64_t allowed = whole(subject_.limits["tolerance"] * real(slept));
    const uint64_t least = above(slept, cpu_time + allowed);
    const uint64_t most = above(elapsed, cpu_time) + allowed;
    const JsonValue metrics = {
        {"off_cpu", off_cpu_}, {"slept", slept}, {"cpu_time", cpu_time}, {"elapsed", elapsed}};
    const std::string reason = fmt::format(
        "{} off the CPU for {} of sleep ({} to {} allowed)", duration_text(real(off_cpu_)),
        duration_text(real(slept)), duration_text(real(least)), duration_text(real(most)));
    // One record that is lost can hide a whole sleep, or join two.
    const Settlement records =
        settle(Ledger(subject_).recorded(Range{least, most}.holds(off_cpu_) ? 0 : 1, 0));
    if (records.outcome == Outcome::kUndecided) return undecided(records.doubtful, reason, metrics);
    if (off_cpu_ < least) return violated("off-cpu-short", reason, metrics);
    if (off_cpu_ > most) return violated("off-cpu-long", reason, metrics);
    if (real(least) <= subject_.limits["least_certain"] * real(slept))
      return undecided("the sleeps are too short to judge: " + reason, "use longer ones", metrics);
    return holds(reason, metrics);
  }

 private:
  std::optional<uint64_t> out_since_;
  uint64_t off_cpu_ = 0;
};

std::vector<Capture> plant_short_sleeps(const Planting& in) {
  constexpr uint64_t kSleep = 1'000'000;
  Synthetic made(in.event, 1, abi::flag::kContextSwitch);
  made.steady(20, kSleep,
              [&](uint64_t, uint64_t time) {
                made.add(Switch{Synthetic::at(time - whole(kSleep * (1 - in.size))), true});
                made.add(Switch{Synthetic::at(time), false});
              })
      .work = {.slept = 20 * kSleep};
  return {made.capture()};
}

}  // namespace

CheckType offcpu_time_check() {
  return {
      .name = "offcpu-time",
      .hurts = "off-CPU and scheduling profiles",
      .invariant = "A sleeper's time off the CPU meets its sleep.",
      .source =
          "perf_event_open(2), PERF_RECORD_SWITCH; clock_nanosleep(2) suspends for at least the "
          "time asked.",
      .shapes = {"off-cpu-short", "off-cpu-long"},
      .limits =
          {{"tolerance", kShare, "share of the sleep by which the time may miss its bounds"},
           threshold(
               "least_certain", kShare,
               "a run is not judged unless more than this share of its sleep must be off the CPU")},
      .lacks = lacks_switches_of_one_task,
      .make = make_check<OffcpuTime>,
      .needs_samples = false,
      .faults = {
          {"shorten the time off the CPU", "share", 1e-3, 0.25, kOnSoftware, plant_short_sleeps}}};
}

}  // namespace pmucheck
