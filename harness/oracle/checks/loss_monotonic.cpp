// The count of lost records that a read gives never goes down.

#include "oracle/examine/check.h"
#include "oracle/examine/synthetic.h"

namespace pmucheck {
namespace {

class LossMonotonic final : public Check {
 public:
  explicit LossMonotonic(const Subject& subject) : subject_(subject) {}

  Finding finish(const Seen& /*seen*/) override {
    std::vector<uint64_t> counts;
    for (const Step& step : subject_.model.steps()) {
      const auto lost = step.reading.lost;
      if (!lost)
        return undecided("this kernel has no PERF_FORMAT_LOST",
                         "use a kernel that has it, such as 6.1");
      counts.push_back(*lost);
    }
    const JsonValue metrics = {{"lost_after_each_step", counts}};
    const auto drop = std::ranges::is_sorted_until(counts);
    if (drop != counts.end()) {
      return violated(
          "lost-count-drops",
          fmt::format("the lost count fell from {} to {} in the step {}; it may only rise",
                      grouped(drop[-1]), grouped(*drop),
                      subject_.model.steps()[static_cast<size_t>(drop - counts.begin())].name),
          metrics);
    }
    if (counts.empty() || counts.front() == 0) {
      return undecided("nothing was lost in the first step",
                       "use a smaller ring or a shorter period", metrics);
    }
    return holds(fmt::format("the lost count went from {} to {} over {} reads, and never down",
                             grouped(counts.front()), grouped(counts.back()), counts.size()),
                 metrics);
  }

 private:
  Subject subject_;
};

std::vector<Capture> plant_falling_losses(const Event& event, const Limits& /*limits*/,
                                          double size) {
  Synthetic made(event, 1);
  made.sample(1);
  made.work(0, 1000, 1000).readings[0].lost = 999;
  made.act(op::Read{}).readings[0].lost = 999 - whole(size);
  return {made.capture()};
}

}  // namespace

CheckType loss_monotonic_check() {
  return {
      .name = "loss-monotonic",
      .hurts = "tools that read how many samples they lost",
      .invariant = "The count of lost records that a read gives never goes down.",
      .source = "perf_event_open(2), PERF_FORMAT_LOST: the number of lost samples of the event.",
      .shapes = {"lost-count-drops"},
      .understands = {any_program_and_period().kinds |
                      operations<op::Toggle, op::ToggleOwned, op::Reset, op::SetFilter,
                                 op::PauseOutput, op::SetOutput, op::MoveBreakpoint, op::Exit>()},
      .lacks =
          [](const Model& model) {
            // The end of the run is a step too.
            return unless(model.steps().size() > 2, "two 'steps' or more");
          },
      .make = make_check<LossMonotonic>,
      .faults = {{"lower the lost count", "records", 1, 1, all_kinds(), plant_falling_losses}}};
}

}  // namespace pmucheck
