#include "tools/reproduce/original.h"

#include "base/json.h"
#include "live/executor/counters.h"
#include "live/executor/executor.h"

namespace pmucheck {
namespace {

Original unfitted(const Planned& planned, const Machine& machine) {
  Original original{.planned = planned,
                    .tick = machine.tick,
                    .is_guest = !machine.hypervisor.empty() || !machine.modelled.empty(),
                    .is_hybrid = machine.core_pmus().size() > 1};
  Recipe& recipe = original.planned.of.recipe;
  if (recipe.sweeps()) recipe.draft.period = std::exchange(recipe.sweep, {}).front();
  return original;
}

}  // namespace

Original original_of(const Planned& planned, const Result& result, const Machine& machine) {
  Original original = unfitted(planned, machine);
  original.shape = result.shape;
  original.least_period = result.least_period;
  Planned& ran = original.planned;
  if (!result.fitted_case.empty())
    ran.of.recipe =
        parse_cases(Node::parse(result.fitted_case, "the report's fitted_case")).at(0).recipe;
  // The events of a run through perf are as perf has opened them.
  if (original.draft().perf || result.events.size() != ran.events.size()) return original;
  try {
    for (size_t i = 0; i < ran.events.size(); ++i) {
      const Json& saved = result.events[i].json();
      const std::string probe = ran.events[i].attr.probe;
      ran.events[i].attr = saved.at("attr");
      ran.events[i].attr.probe = probe;
      ran.events[i].pmu = saved.at("pmu");
    }
  } catch (const Json::exception&) {
    throw InputError(
        fmt::format("the report's events of {} are damaged; run the case again", result.id));
  }
  ran.obstacle.reset();
  original.reads_losses = (ran.events[0].attr.read_format & abi::format::kLost) != 0;
  return original;
}

Original original_on(const Planned& planned, const Host& host) {
  Original original = unfitted(planned, host.machine());
  const Capacity capacity = published_capacity(planned.events[0], host);
  original.least_period = capacity.facility.value_or(SamplingFacility{}).least_period;
  original.reads_losses = can_read_losses();
  try {
    original.planned.of.recipe.draft = runs_of(planned.of.recipe, capacity).front();
  } catch (const Unavailable&) {  // NOLINT(bugprone-empty-catch): another machine may run it.
  }
  return original;
}

}  // namespace pmucheck
