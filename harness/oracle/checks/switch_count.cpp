#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class SwitchCount final : public Check {
 public:
  explicit SwitchCount(const Subject& subject) : Check(subject) {}

  void on_switch(const Switch& change) override {
    const Step& step = subject_.model.step_at(change.time);
    // An exec enables the event while its task runs, so no switch in comes first.
    const bool starts =
        step.toggled_by_exec && std::exchange(last_toggle_, step.index) != step.index;
    if (++records_ > 1 && change.out == was_out_ && !starts) {
      mismatches_.add("not-alternating", [&] {
        return fmt::format("a second switch {} in a row, at time {}", change.out ? "out" : "in",
                           change.time);
      });
    }
    was_out_ = change.out;
    // getrusage does not reach into a program.
    if (change.out && !step.execs) ++(change.preempted ? preemptions_ : blocks_);
  }

  Finding finish(const Seen& /*seen*/) override {
    const uint64_t blocks = subject_.model.total(&Work::blocks);
    const uint64_t preemptions = subject_.model.total(&Work::preemptions);
    const JsonValue metrics = {{"blocks", blocks_},
                               {"preemptions", preemptions_},
                               {"voluntary", blocks},
                               {"involuntary", preemptions}};
    const Ledger ledger(subject_);
    Mismatches found;
    for (const Violation& each : mismatches_.beyond(0, records_, "switch records"))
      found.add(settle(ledger.recorded(mismatches_.total(), 0)), "not-alternating", each.reason);
    const uint64_t extra =
        whole(subject_.limits["extra_per_step"] * real(subject_.model.sampled_steps()));
    const std::string reason = fmt::format(
        "{} records{}, with {} blocks and {} preemptions for getrusage's {} and {} (none fewer and "
        "{} more allowed)",
        records_, mismatches_.total() == 0 ? " alternate" : "", blocks_, preemptions_, blocks,
        preemptions, extra);
    const uint64_t recorded = std::min(blocks_, blocks) + std::min(preemptions_, preemptions);
    found.add(settle(ledger.recorded(blocks + preemptions, recorded)), "switches-missing", reason);
    found.unless(blocks_ <= blocks + extra && preemptions_ <= preemptions + extra, "switches-extra",
                 "{}", reason);
    if (const auto finding = found.finding(metrics)) return *finding;
    return are_few(subject_, blocks) ? too_few(blocks, "blocks", metrics) : holds(reason, metrics);
  }

 private:
  bool was_out_ = false;
  std::optional<size_t> last_toggle_;
  uint64_t records_ = 0;
  uint64_t blocks_ = 0;
  uint64_t preemptions_ = 0;
  Mismatches mismatches_;
};

std::vector<Capture> plant_in_switches(const Event& event, uint64_t recorded) {
  Synthetic made(event, 1, abi::flag::kContextSwitch);
  made.steady(2 * recorded, 1000,
              [&](uint64_t i, uint64_t time) { made.add(Switch{Synthetic::at(time), i % 2 == 0}); })
      .work->blocks = 100;
  return {made.capture()};
}

}  // namespace

CheckType switch_count_check() {
  return {
      .name = "switch-count",
      .hurts = "off-CPU and scheduling profiles",
      .invariant = "Switches out and in alternate, and their number meets getrusage(2).",
      .source = "perf_event_open(2), PERF_RECORD_SWITCH; getrusage(2), ru_nvcsw and ru_nivcsw.",
      .shapes = {"not-alternating", "switches-missing", "switches-extra"},
      .limits = {{"extra_per_step", kCount,
                  "switches around a step, which getrusage does not span"},
                 least_records()},
      .lacks = lacks_switches_of_one_task,
      .make = make_check<SwitchCount>,
      .needs_samples = false,
      .faults = {
          {"hide blocks", "switches", 1, 1, kOnSoftware,
           [](const Planting& in) { return plant_in_switches(in.event, 100 - whole(in.size)); }},
          {"invent blocks", "switches", 1, 20, kOnSoftware,
           [](const Planting& in) { return plant_in_switches(in.event, 100 + whole(in.size)); }}}};
}

}  // namespace pmucheck
