#include "oracle/model/model.h"

namespace pmucheck {
namespace {

bool is_off(const InForce& in_force) {
  return !in_force.enabled || in_force.filtered_out || in_force.outside_cgroup;
}

/// A CPU's own events end when it goes offline. Nothing promises that, nor that they return.
bool may_have_ended(const Model& model, const InForce& in_force) {
  return model.run().system_wide && in_force.replugged &&
         (!in_force.cpu || in_force.cpu == in_force.replugged);
}

}  // namespace

Caused caused_in(const Model& model, const Step& step) {
  const InForce& in_force = step.in_force;
  if (step.work == nullptr)
    return {.exact = true, .silent = is_off(in_force) && is_off(model.in_force_before(step))};
  const Work& work = *step.work;
  // A child that stays keeps its cgroup when its parent moves.
  if (model.run().in_cgroup && work.tasks_stay) return {};
  if (is_off(in_force) && !step.toggled_by_exec) return {.exact = true, .silent = true};
  if (may_have_ended(model, in_force) || step.killed_by_overflow) return {};

  Event event = model.run().events[model.event()];
  if (event.attr.type == abi::type::kBreakpoint) event.attr.config1 = in_force.watched;
  Caused caused{
      .tasks = step.delegates ? work.tasks : std::vector{model.run().pid},
      .by_each = counts(event, work.known)
                     ? work.known.count / std::max<uint64_t>(instructions_per_event(event.attr), 1)
                     : 0,
      .exact = work.known.exact};
  const bool is_kprobe = !event.attr.probe.empty() && source_of(event) == Source::kSyscall;
  const auto& perf = model.run().perf;
  const bool is_elsewhere = perf && perf->cpu && in_force.cpu && in_force.cpu != perf->cpu;
  if (perf && perf->cpu && !in_force.cpu) return {};
  if (is_off(in_force) || is_elsewhere ||
      event.attr.has(is_kprobe ? abi::flag::kExcludeKernel : abi::flag::kExcludeUser) ||
      (step.delegates && !model.follows(work.tasks_are_threads))) {
    caused.unseen = caused.total();
    caused.tasks.clear();
  }
  return caused;
}

}  // namespace pmucheck
