// A fault that shows through perf is the kernel's if it also shows without perf.

#include "live/runner/runner.h"
#include "oracle/checks/registry.h"

namespace pmucheck {

/// perf asks more of the kernel than a scenario's own events do: side-band records, events that
/// start at an exec and share a ring, wake-ups, and the registers and stacks that it unwinds.
const Strings& cases_that_perf_relies_on() {
  static const Strings globs = {"records.announced",
                                "records.end",
                                "content.sample",
                                "content.clock",
                                "content.half-chain",
                                "truth.exit.task",
                                "offcpu.minimum",
                                "offcpu.time",
                                "clock.count",
                                "continuity.fork.cpu-clock",
                                "continuity.disable.page-faults",
                                "control.children",
                                "control.group",
                                "target.exec",
                                "target.inherit",
                                "target.inherit-group",
                                "target.exit-counts",
                                "ring.wrap",
                                "ring.shared",
                                "ring.hangup",
                                "ring.last-child",
                                "ring.overwrite",
                                "wakeup",
                                "control.read",
                                "control.pause",
                                "control.output",
                                "control.period-field",
                                "loss.accounting.page-faults"};
  return globs;
}

namespace {

/// A runner for the same machine that saves no evidence, and counts for no coverage.
Runner aside(const Runner& runner, uint64_t trials) {
  return {runner.host, runner.judge, runner.perf, trials, runner.tune_system, runner.disposable};
}

/// Why the first of those cases failed; empty if none did.
std::string fault_in_what_perf_relies_on(Runner& runner) {
  const auto first_fault = [&]() -> std::string {
    for (const auto& [id, reason] : runner.relied_on) {
      if (!reason.empty()) return fmt::format("{} fails without perf: {}", id, reason);
    }
    return "";
  };
  const Strings& globs = cases_that_perf_relies_on();
  Runner other = aside(runner, 1);
  for (const Planned& each : plan_cases(load_cases({}, globs), runner.host, allowed_cpus())) {
    if (first_fault().empty() && selects_any(globs, each.of.id) && !each.of.is_long &&
        !runner.relied_on.contains(each.of.id))
      note_if_relied_on(runner, runner.judge.decide(other.run(each)));
  }
  return first_fault();
}

}  // namespace

void note_if_relied_on(Runner& runner, const Result& result) {
  if (!selects_any(cases_that_perf_relies_on(), result.id)) return;
  const bool is_new_fault = !result.shape.empty() && !result.is_known();
  runner.relied_on[result.id] = is_new_fault ? result.reason : "";
}

void tell_layer(Runner& runner, const Planned& planned, const Draft& ran, ExaminedCase& examined) {
  // A fault that shows only at times gets more than one chance.
  constexpr uint64_t kDirectTrials = 3;
  const Result through_perf = runner.judge.decide(examined);
  if (through_perf.is_known()) return;
  Planned twin = planned;
  if (!twin.of.recipe.sweeps()) twin.of.recipe = {ran};
  twin.of.recipe.draft.perf.reset();
  // A check that is about perf alone gives way to one that any run can answer.
  if (const Run outline = outline_of(twin); !twin.of.check->lacks(Model(outline, 0)).empty())
    twin.of.check = find_check("file-stream");
  const Result direct = runner.judge.decide(aside(runner, kDirectTrials).run(twin));
  Result& facts = examined.facts;
  if (!direct.shape.empty() &&
      (!direct.is_known() || contains(direct.shapes, through_perf.shape))) {
    facts.layer_why = "through perf_event_open the same scenario fails too: " + direct.reason;
    return;
  }
  facts.layer_why = fault_in_what_perf_relies_on(runner);
  if (!facts.layer_why.empty()) return;
  const bool is_of_perf_alone = contains(find_check("perf-readback")->shapes, through_perf.shape) ||
                                through_perf.shape == "wrong-attr" ||
                                through_perf.shape == "perf-failed";
  // Known work gives a clock no number, so the cases on clocks clear it, and the twin the others.
  const bool counts_in_software =
      !ran.samples() && std::ranges::none_of(planned.events, [](const Event& event) {
        return kind_of(event.attr) == Kind::kHardware;
      });
  if (!is_judged(direct.status) && !is_of_perf_alone &&
      !(counts_in_software && direct.status == Status::kSkip)) {
    facts.layer_why =
        "nothing clears the kernel, since through perf_event_open the scenario is not judged: " +
        direct.reason;
    return;
  }
  facts.layer = "perf";
  facts.layer_why = fmt::format(
      "it does not show in {} trials through perf_event_open, and no case on what perf relies on "
      "fails",
      kDirectTrials);
}

}  // namespace pmucheck
