#include "scenario/applicable.h"

namespace pmucheck {

void require_applicable(const Draft& draft, const std::vector<Event>& events) {
  const Attr& first = events.at(0).attr;
  const bool samples = first.sample_period > 0;
  const bool one_task = draft.scope == Scope::kTask && !first.has(abi::flag::kInherit);
  if (draft.overwrites && !samples)
    throw InputError("'overwrite' needs a 'period' or a 'frequency'");
  // See docs/results/findings.md, "Inherited probes".
  for (const Event& event : events) {
    if (!event.attr.probe.empty() && events[event.leader].attr.has(abi::flag::kInherit))
      throw InputError("an inherited probe makes each fork of its task fail; use another 'scope'");
  }
  size_t filters = 0;
  for (const Operation& operation : draft.operations) {
    const auto need = [&](bool met, const char* what) {
      if (!met) throw InputError(fmt::format("the step {} needs {}", name_of(operation), what));
    };
    const auto need_event = [&](uint64_t event) {
      need(event < events.size(), "the number of one of the events, from 0");
    };
    std::visit(
        Overloads{
            [&](op::Toggle toggle) { need_event(toggle.event); },
            [&](op::Reset reset) { need_event(reset.event); },
            [&](op::Refresh) { need(samples && one_task, "a sampling event on one task"); },
            [&](const op::SetFilter&) {
              need(first.type == abi::type::kTracepoint && ++filters == 1 && !draft.on_each_cpu,
                   "a tracepoint that has no filter yet");
            },
            [&](op::PauseOutput) { need(samples, "a sampling event"); },
            [&](op::SetOutput output) {
              need_event(output.event);
              need(samples && events[output.event].attr.sample_period > 0,
                   "a second sampling event");
            },
            [&](op::MoveBreakpoint) { need(first.type == abi::type::kBreakpoint, "a breakpoint"); },
            [&](op::ReadPage) { need(one_task, "an event on one task"); },
            [](const auto& /*any_event_has_it*/) {}},
        operation);
  }
}

}  // namespace pmucheck
