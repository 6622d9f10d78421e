#include "tools/explore/generator.h"

#include "abi/records/fields.h"
#include "oracle/checks/registry.h"

namespace pmucheck {
namespace {

/// An event that disables itself, or sends a signal, does so a moment after its overflow.
void leave_gaps(Workload& workload) {
  constexpr uint64_t kGap = 300, kMost = 30;  // microseconds, and events
  for (Workload& inner : workload.inner) leave_gaps(inner);
  if (!workload.takes("gap")) return;
  workload.values["gap"] = kGap;
  workload.values["count"] = std::min(workload["count"], kMost);
}

}  // namespace

std::vector<const CheckType*> explored_checks() {
  std::vector<const CheckType*> checks;
  for (const char* name :
       {"known-work", "loss-monotonic", "loss-accounting", "signal-count", "group-agreement",
        "clock-time", "sample-content", "side-band", "sample-origin", "data-address", "wakeup",
        "overwrite", "mapped-page", "switch-count", "switch-pairs"})
    checks.push_back(find_check(name));
  return checks;
}

Planned Generator::next() {
  // Some checks accept few setups, so a setup that the check accepted before is the fallback.
  constexpr int kFreshSetups = 12;
  constexpr size_t kSetupsKept = 64;
  for (;;) {
    // Three checks are favoured, since they cover every operation, sample field and record.
    const CheckType& check =
        *(one_in(3) ? any_of(explored_checks())
                    : find_check(any_of<const char*>(
                          {"known-work", "known-work", "sample-content", "side-band"})));
    std::vector<Setup>& accepted = accepted_[&check];
    for (int i = 0; i < (accepted.empty() ? 8 : 2) * kFreshSetups; ++i) {
      const bool fresh = i < kFreshSetups || accepted.empty();
      const Setup setup = fresh ? draw_setup() : any_of(accepted);
      const auto plan = palette_.planned(with_operations(setup, check), check);
      if (!plan) continue;
      if (fresh && accepted.size() == kSetupsKept) accepted.erase(accepted.begin());
      if (fresh) accepted.push_back(setup);
      return *plan;
    }
  }
}

template <typename Table>
uint64_t Generator::some_bits(const Table& table, uint64_t rarity) {
  uint64_t bits = 0;
  for (const auto& row : table) bits |= row.by_name && one_in(rarity) ? row.mask : 0;
  return bits;
}

std::vector<Ingredient> Generator::draw_events(Draft& draft) {
  std::vector<Ingredient> chosen = {any_of(palette_.ingredients())};
  // The two kinds of page fault are the quickest, and every machine has them.
  if (one_in(2))
    chosen[0] =
        palette_.ingredients()[random_() % std::min<size_t>(2, palette_.ingredients().size())];
  draft.period = any_of(chosen[0].periods);
  const bool reads = draft.period > 0 && one_in(3);
  const bool grouped = reads || one_in(2);
  while (chosen.size() < 3 && one_in(3)) {
    const Ingredient other = one_in(2) ? chosen[0] : any_of(palette_.ingredients());
    // All sampling events get the same period, and a period suits only one kind of event.
    if (other.kind == chosen[0].kind || draft.period == 0 || reads) chosen.push_back(other);
  }
  Strings texts;
  for (const Ingredient& each : chosen) {
    const std::string modifiers = each.modifiers + (texts.empty() && reads ? "S" : "") +
                                  (texts.empty() && one_in(12) ? "D" : "");
    texts.push_back(each.event + (modifiers.empty() ? "" : ":" + modifiers));
  }
  draft.events =
      parse_events(grouped && texts.size() > 1 ? "{" + join(texts, ",") + "}" : join(texts, ","));
  return chosen;
}

void Generator::draw_attr(Draft& draft) {
  using namespace abi;
  draft.scope = any_of<Scope>({Scope::kTask, Scope::kTask, Scope::kTask, Scope::kTask,
                               Scope::kInherit, Scope::kInherit, Scope::kInherit, Scope::kSystem});
  if (one_in(8)) draft.scope = Scope::kCgroup;
  // A scenario with few bits set isolates a fault, and one with many covers more pairs of bits.
  if (!one_in(3)) draft.flags = some_bits(kAttrBits, any_of<uint64_t>({2, 2, 6}));
  if (!one_in(3)) draft.sample_fields = some_bits(kSampleFields, any_of<uint64_t>({2, 2, 4}));
  if ((draft.sample_fields & sample::kCallchain) != 0 && one_in(3))
    draft.raw_attr["sample_max_stack"] = 2 + (random_() % 6);
  if ((draft.sample_fields & sample::kCallchain) != 0 && one_in(4))
    draft.raw_attr["exclude_callchain_user"] = 1;
  if ((draft.sample_fields & sample::kStackUser) != 0 && one_in(3))
    draft.raw_attr["sample_stack_user"] = any_of<uint64_t>({512, 20'000, 65'528});
  // raw_attr sets only the first event's clockid, and events that share a ring need the same one.
  if (one_in(5) && draft.events.size() == 1)
    draft.raw_attr["clockid"] = any_of<uint64_t>({CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME, CLOCK_TAI});
  // The kernel refuses PERF_SAMPLE_WEIGHT together with PERF_SAMPLE_WEIGHT_STRUCT.
  if ((draft.sample_fields & sample::kWeight) != 0) draft.sample_fields &= ~sample::kWeightStruct;
  if ((draft.flags & flag::kEnableOnExec) != 0) draft.flags &= ~flag::kRemoveOnExec;
  if (one_in(4)) draft.read_format = some_bits(kReadFormats, 2);
  if (draft.scope == Scope::kInherit && one_in(6)) draft.raw_attr["inherit_thread"] = 1;
  if (draft.period > 0 && draft.scope <= Scope::kInherit && one_in(4))
    draft.signal =
        any_of<Signal>({Signal::kOverflow, Signal::kOverflow, Signal::kRearm, Signal::kSigtrap});
  if (draft.signal == Signal::kSigtrap) draft.flags &= ~flag::kEnableOnExec;
}

void Generator::draw_ring(Draft& draft) {
  if (draft.period == 0) return;
  draft.drains = one_in(2);
  if (one_in(8)) {
    draft.wakeup_events = any_of<uint32_t>({1, 5, 15});
    return;
  }
  // A small ring wraps if it is drained, and overflows if it is not.
  draft.ring_pages = one_in(draft.drains ? 2 : 3) ? 64 : any_of<uint64_t>({1, 1, 1, 4});
  if (one_in(8)) draft.watermark = any_of<uint32_t>({100, 700, 3000});
  draft.overwrites = draft.ring_pages == 1 && one_in(5);
  // A sample with a large stack dump does not fit the smaller rings.
  if (draft.raw_attr.contains("sample_stack_user")) draft.ring_pages = 256;
  if (draft.overwrites && one_in(2)) draft.raw_attr["write_backward"] = 1;
}

Workload Generator::draw_work(const Ingredient& of) {
  Workload work = of.workload;
  work.values[of.size] = any_of(of.sizes);
  if (work.takes("burst") && one_in(3)) work.values["burst"] = 550;
  if (work.takes("word") && one_in(4)) work.values["word"] = 8;
  return work;
}

Operation Generator::draw_tasks(const Workload& each) {
  const auto tasks = any_of<uint64_t>({1, 2, 3, 5});
  return op::Work{any_of<Workload>({{"forks", {{"children", tasks}}, {}, {each}},
                                    {"threads", {{"threads", tasks}}, {}, {each}},
                                    {"resident", {}, {}, {each}},
                                    {"idle-child", {{"outlives", random_() % 2}}}})};
}

Operation Generator::draw_action(const Draft& draft) {
  const bool on = one_in(2);
  const uint64_t event = random_() % draft.events.size();
  const uint64_t group = random_() % 2;
  std::vector<Operation> actions = {op::Disable{},       op::Enable{},
                                    op::Migrate{},       op::Toggle{on, event, group},
                                    op::ToggleOwned{on}, op::Reset{event, group}};
  const auto add_if = [&](bool applies, const Operation& action) {
    if (applies) actions.push_back(action);
  };
  const bool samples = draft.period > 0;
  add_if(samples, op::Drain{});
  add_if(samples, op::PauseOutput{on});
  add_if(samples && !draft.drains, op::Poll{on});
  add_if(samples && event > 0, op::SetOutput{on, event});
  add_if(draft.period == 1 && draft.scope == Scope::kTask, op::Refresh{1 + (random_() % 4)});
  add_if(draft.scope == Scope::kTask, op::ReadPage{});
  add_if(draft.scope == Scope::kCgroup,
         op::JoinCgroup{any_of<std::string>({"inside", "below", "outside"})});
  add_if(draft.events[0].text == kCalledTracepoint,
         op::SetFilter{on ? "common_pid != 0" : "common_pid == 0", on ? 1U : 0U});
  add_if(draft.events[0].form == EventText::Form::kBreakpoint,
         op::MoveBreakpoint{kWatchedAddress + (on ? 0 : 64)});
  return any_of(actions);
}

Generator::Setup Generator::draw_setup() {
  constexpr uint64_t kTimeout = 5;  // seconds, for work of under one
  Setup setup{{.timeout = kTimeout}};
  setup.events = draw_events(setup.draft);
  draw_attr(setup.draft);
  // Where samples come in batches, a second SIGTRAP before the return to user mode makes the kernel
  // warn.
  if (setup.events[0].kind == Kind::kHardware && setup.draft.signal == Signal::kSigtrap)
    setup.draft.signal = Signal::kOverflow;
  draw_ring(setup.draft);
  return setup;
}

Draft Generator::with_operations(const Setup& setup, const CheckType& check) {
  constexpr uint64_t kMostOperations = 10;
  Draft draft = setup.draft;
  const std::vector<Ingredient>& events = setup.events;
  // With a signal at every page fault, a task that maps files or starts threads may livelock.
  const bool may_livelock = draft.signal != Signal::kNone && draft.period == 1 &&
                            events[0].workload.name == "page-faults";
  const auto add = [&](const Operation& operation) {
    const Workload* workload = workload_of(operation);
    if (may_livelock && workload != nullptr && workload->name != "page-faults") return;
    if (check.understands.kinds[operation.index()]) draft.operations.push_back(operation);
  };
  const auto work_with_known_records = [&] {
    return op::Work{any_of<Workload>({{"landmark", {{"huge", one_in(3) ? 1 : 0}}},
                                      {"announce", {{"cgroup", one_in(3) ? 1 : 0}}},
                                      {"sleep", {{"count", 1}, {"us", 2000}}}})};
  };
  // As the first step, this work runs before an ioctl or a full ring can drop its records.
  if (one_in(3)) add(work_with_known_records());
  // Filling a small ring first lets the other operations meet an event that has lost samples.
  if ((!draft.drains || draft.overwrites) && draft.ring_pages == 1 && !one_in(4)) {
    Workload most = events[0].workload;
    most.values[events[0].size] = std::ranges::max(events[0].sizes);
    add(op::Work{most});
  }
  for (uint64_t left = 1 + (random_() % kMostOperations); left > 0; --left) {
    if (one_in(3)) {
      add(op::Work{draw_work(any_of(events))});
    } else if (one_in(draft.scope == Scope::kTask ? 6 : 3)) {
      add(draw_tasks(draw_work(any_of(events))));
    } else if (one_in(5)) {
      add(work_with_known_records());
    } else {
      add(draw_action(draft));
    }
  }
  if (!one_in(3)) add(op::Work{draw_work(events[0])});
  if (one_in(8))
    add(one_in(2) ? Operation(op::Exit{})
                  : op::Exec{{"command", {}, {}, {{"page-faults", {{"count", 2000}}}}}});
  for (Operation& operation : draft.operations) {
    Workload* workload = workload_of(operation);
    if (workload != nullptr && workload->name != "command" &&
        (draft.has<op::Refresh>() || draft.signal > Signal::kOverflow))
      leave_gaps(*workload);
  }
  return draft;
}

}  // namespace pmucheck
