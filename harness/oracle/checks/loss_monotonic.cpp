#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

Finding judge_loss_monotonic(const Subject& subject, const Check::Seen& /*seen*/) {
  std::vector<uint64_t> counts;
  for (const Step& step : subject.model.steps()) {
    const auto lost = step.reading.lost;
    if (!lost)
      return undecided("this kernel has no PERF_FORMAT_LOST",
                       "use a kernel that has it, such as 6.1");
    counts.push_back(*lost);
  }
  const JsonValue metrics = {{"lost_after_each_step", counts}};
  Mismatches found;
  bool has_children = false;
  for (const Step& step : subject.model.steps()) {
    has_children =
        has_children || step.execs || (step.work != nullptr && !step.work->tasks.empty());
    const uint64_t before = subject.model.reading_before(step).lost.value_or(0);
    const uint64_t after = counts[step.index];
    // __perf_read_group_add() assigns the lost count of each child in turn, and those are 0.
    found.unless(after >= before,
                 {"lost-count-drops", sign_if(after == 0 && has_children, "zero-beside-a-child")},
                 "the lost count fell from {} to {} in the step {}; it may only rise",
                 grouped(before), grouped(after), step.name);
  }
  if (const auto finding = found.finding(metrics)) return *finding;
  if (counts.empty() || counts.front() == 0) {
    return undecided("nothing was lost in the first step", "use a smaller ring or a shorter period",
                     metrics);
  }
  return holds(fmt::format("the lost count went from {} to {} over {} reads, and never down",
                           grouped(counts.front()), grouped(counts.back()), counts.size()),
               metrics);
}

std::vector<Capture> plant_falling_losses(const Planting& in) {
  Synthetic made(in.event, 1);
  made.sample(1);
  made.work(0, 1000, 1000).readings[0].lost = 999;
  made.act(op::Read{}).readings[0].lost = 999 - whole(in.size);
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
      .understands = any_run(),
      .lacks =
          [](const Model& model) {
            // The end of the run is a step too.
            return unless(model.steps().size() > 2, "two 'steps' or more");
          },
      .make = make_check<CheckByFunction<judge_loss_monotonic>>,
      .reach = Reach::kAnyEvent,
      .on_every_trace = true,
      .faults = {{"lower the lost count", "records", 1, 1, kAnyKind, plant_falling_losses}}};
}

}  // namespace pmucheck
