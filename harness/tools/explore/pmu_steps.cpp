// The steps of a scenario on hardware events.

#include "oracle/checks/registry.h"
#include "tools/explore/drawing.h"

namespace pmucheck {
namespace {

std::string draw_workload_name(const Draft& draft, const PmuCheck& check, Dice& dice) {
  if (!check.workloads.empty()) return dice.any_of(check.workloads);
  const EventText& first = draft.events[0];
  if (dice.one_in(first.has('u') || first.has('k') ? 12 : 3))
    return dice.any_of<std::string>({"syscalls", "urandom", "brstack"});
  return first.has('k') ? "urandom" : "brstack";
}

Workload draw_pmu_work(const Draft& draft, const PmuCheck& check, Dice& dice) {
  Workload work{draw_workload_name(draft, check, dice)};
  if (!work.takes("ms")) {
    work.values["count"] = dice.any_of<uint64_t>({400'000, 1'000'000});
    return work;
  }
  // What is rare in a branch stack, and a frequency's ramp, need more samples to show.
  const bool is_long = !check.branch_kinds.empty() || draft.frequency > 0;
  work.values["ms"] = (is_long ? 12 : 5) + dice.below(4);
  // Only a tick ends a throttle, or a turn on the PMU.
  if (draft.expects_throttling) work.values["ticks"] = 3;
  if (draft.rivals > 0) work.values["ticks"] = check.has(PmuCheck::kRivals) ? 30 : 8;
  if (work.name == "nests") {
    work.values["hop"] = draft.scope == Scope::kTask ? 1 : 0;
  } else if (dice.one_in(6)) {
    work.values.insert({{"nap", dice.any_of<uint64_t>({700, 2000})}, {"uneven", 1}});
  }
  return work;
}

Operation draw_pmu_tasks(const Draft& draft, const PmuCheck& check, Dice& dice) {
  const Workload each = draw_pmu_work(draft, check, dice);
  // A child gives no account of its code, by which the other checks know their workloads.
  const bool may_delegate =
      draft.scope != Scope::kTask && (check.workloads.empty() || each.name == "loop");
  if (!may_delegate || !dice.one_in(3)) return op::Work{each};
  return op::Work{dice.any_of<Workload>(
      {{"forks", {{"children", 2}}, {}, {each}}, {"threads", {{"threads", 2}}, {}, {each}}})};
}

/// A step, and the one that takes it back.
struct StepAndBack {
  Operation step;
  std::optional<Operation> back{};
};

StepAndBack draw_move(const Draft& draft, const CheckType& check, const Palette& palette,
                      Dice& dice) {
  const uint64_t event = dice.below(draft.events.size());
  const uint64_t group = dice.below(2);
  std::vector<StepAndBack> moves;
  const auto offer = [&](size_t weight, const StepAndBack& move) {
    if (check.understands.at_most()[move.step.index()]) moves.insert(moves.end(), weight, move);
  };
  const bool samples = draft.period + draft.frequency > 0;
  const bool may_move = !draft.raw_attr.contains("use_clockid");
  offer(2, {op::Disable{}, op::Enable{}});
  offer(2, {op::Toggle{false, event, group}, op::Toggle{true, event, group}});
  offer(1, {op::ToggleOwned{false}, op::ToggleOwned{true}});
  offer(2, {op::Reset{event, group}});
  offer(4, {draw_neighbour(draft, dice), op::CloseNeighbours{}});
  offer(may_move ? 2 : 0, {op::Migrate{}});
  offer(may_move && palette.tunes_system() && dice.one_in(3) ? 1 : 0, {op::Replug{}});
  offer(check.name == "mapped-page" ? 8 : 0, {op::ReadPage{}});
  offer(samples ? 2 : 0, {op::PauseOutput{true}, op::PauseOutput{false}});
  offer(samples ? 3 : 0, {op::SetPeriod{draft.frequency > 0 ? draw_pmu_frequency(dice)
                                                            : draw_pmu_period(draft, dice)}});
  return dice.any_of(moves);
}

}  // namespace

Draft with_pmu_operations(Draft draft, const PmuCheck& check, const Palette& palette, Dice& dice) {
  const CheckType& type = *find_check(check.name);
  const auto work = [&] { return draw_pmu_tasks(draft, check, dice); };
  if (can_have_lives(draft, type) && dice.one_in(2)) return with_lives(draft, work, dice);
  std::vector<Operation> steps;
  const auto add = [&](const Operation& step) {
    if (type.understands.at_most()[step.index()]) steps.push_back(step);
  };
  if (draft.raw_attr.contains("use_clockid") || dice.one_in(2)) add(op::Migrate{});
  const bool may_refresh = draft.period > 0 && draft.scope == Scope::kTask &&
                           type.understands.at_most()[Operation(op::Refresh{}).index()];
  for (uint64_t left = draft.rivals > 0 ? 1 + dice.below(2) : 2 + dice.below(3); left > 0; --left) {
    std::vector<Operation> after_work;
    for (uint64_t moves = dice.below(3); moves > 0; --moves) {
      const StepAndBack move = draw_move(draft, type, palette, dice);
      add(move.step);
      // A move is taken back at once or after the workload, and now and then never.
      if (move.back && !dice.one_in(6)) (dice.one_in(3) ? steps : after_work).push_back(*move.back);
    }
    if (may_refresh && dice.one_in(8)) {
      add(op::Refresh{4 + dice.below(8)});
      if (!dice.one_in(3)) after_work.emplace_back(op::Enable{});
    }
    add(work());
    // A CPU's event can hold its samples back until it is stopped.
    if (draft.scope == Scope::kSystem && type.name == "continuity")
      steps.insert(steps.end(), {op::Disable{}, op::Enable{}});
    steps.insert(steps.end(), after_work.begin(), after_work.end());
  }
  draft.operations = std::move(steps);
  return draft;
}

}  // namespace pmucheck
