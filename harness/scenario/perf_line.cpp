
#include "abi/records/fields.h"
#include "scenario/draft.h"

namespace pmucheck {
namespace {

Strings workload_words(const Draft& draft) {
  const std::vector<Workload> workloads = draft.workloads();
  Strings lines;
  for (const Workload& workload : workloads) lines.push_back(shell_line(workload.command_line()));
  return lines.size() == 1 ? workloads[0].command_line() : Strings{"sh", "-c", join(lines, "; ")};
}

template <typename Table>
void add_options(const Table& table, uint64_t bits, Strings& words) {
  for (const auto& row : table) {
    if ((row.mask & bits) != 0 && !row.perf_option.empty()) words.emplace_back(row.perf_option);
  }
}

template <typename Table>
bool has_options_for(const Table& table, uint64_t bits) {
  return std::ranges::all_of(
      table, [&](const auto& row) { return (row.mask & bits) == 0 || !row.perf_option.empty(); });
}

/// The fields that --call-graph asks for by itself.
uint64_t fields_of_call_graph(const Draft& draft) {
  using namespace abi::sample;
  return draft.perf && !draft.perf->call_graph.empty() ? kCallchain | kRegsUser | kStackUser : 0;
}

/// The first key of the draft for which perf has no option.
const char* key_without_option(const Draft& draft) {
  const auto keys = std::to_array<std::pair<bool, const char*>>(
      {{draft.on_each_cpu, "'on_each_cpu'"},
       {draft.self_monitoring, "'self_monitoring'"},
       {draft.signal != Signal::kNone, "a 'signal'"},
       {draft.rivals > 0, "'rivals'"},
       {!draft.raw_attr.empty(), "'raw_attr'"},
       {draft.read_format.has_value(), "'read_format'"},
       {draft.watermark > 0 || draft.wakeup_events > 0, "'watermark' or 'wakeup_events'"},
       {!has_options_for(kAttrBits, draft.flags), "an 'attr' for which perf has no option"},
       {!has_options_for(kSampleFields, draft.sample_fields & ~fields_of_call_graph(draft)),
        "a 'sample' for which perf has no option"}});
  const auto* found = std::ranges::find(keys, true, &std::pair<bool, const char*>::first);
  return found == keys.end() ? nullptr : found->second;
}

/// From a command line alone, perf opens events, runs a command and reads the rings as they fill.
bool one_line_does_the_same(const Draft& draft) {
  const bool only_works = draft.workloads().size() == draft.operations.size();
  // Several workloads need a shell, whose children an event on one task would not see.
  const bool one_task = draft.operations.size() == 1 || draft.scope != Scope::kTask;
  return only_works && one_task && draft.scope != Scope::kCgroup && draft.drains &&
         key_without_option(draft) == nullptr;
}

Strings target_words(const Draft& draft, const PerfUse& use, const PerfPlaces& places) {
  if (use.target == PerfUse::Target::kCpu) return {"-C", places.cpu};
  if (use.target == PerfUse::Target::kPid) return {"-p", places.tasks};
  if (use.target == PerfUse::Target::kTid) {
    // perf record does not inherit under -t, and perf stat does.
    return concatenated({"-t", places.tasks},
                        draft.samples() ? Strings{} : Strings{"--no-inherit"});
  }
  if (draft.scope == Scope::kCgroup) {
    return {"-a", use.has_option("--bpf-counters") ? "--for-each-cgroup" : "-G", places.cgroup};
  }
  if (draft.scope == Scope::kSystem) return {"-a"};
  if (draft.scope == Scope::kInherit || (draft.samples() && use.has_option("--per-thread")))
    return {};
  if (!draft.samples() || !draft.events[0].has('S')) return {"--no-inherit"};
  // Where the kernel cannot inherit an event that is read in its samples, perf leaves that out.
  const bool is_alone = std::ranges::none_of(draft.workloads(), starts_tasks);
  return draft.perf && is_alone ? Strings{} : Strings{"--per-thread"};
}

bool samples_one_thread(const Draft& draft) {
  const std::vector<Workload> workloads = draft.workloads();
  return draft.scope == Scope::kInherit && draft.samples() &&
         std::ranges::all_of(workloads, [&](const Workload& each) {
           return each == workloads[0] && each.name == "resident" && each["thread"] != 0;
         });
}

/// The events, and how often they sample.
Strings event_words(const Draft& draft, const PerfUse& use) {
  const bool by_frequency = draft.frequency > 0;
  const std::string rate = std::to_string(by_frequency ? draft.frequency : draft.period);
  if (use.by_term) {
    const EventText& event = draft.events[0];
    return {"-e",
            fmt::format("{}/{}={}/{}", event.name, by_frequency ? "freq" : "period", rate,
                        event.modifiers),
            by_frequency ? "-c" : "-F", "97"};
  }
  Strings words = use.defaults ? Strings{} : Strings{"-e", events_text(draft.events)};
  if (const auto* set = std::get_if<op::SetFilter>(draft.operations.data()))
    words = concatenated(words, {"--filter", set->filter});
  if (!draft.samples() || (by_frequency && use.defaults)) return words;
  return concatenated(words, {by_frequency ? "-F" : "-c", rate});
}

}  // namespace

std::string what_perf_cannot_do(const Draft& draft) {
  using Target = PerfUse::Target;
  if (const char* key = key_without_option(draft)) return key;
  const PerfUse use = draft.perf.value_or(PerfUse{});
  const Operations known = operations<op::Work, op::Enable, op::Disable, op::Migrate, op::Drain,
                                      op::Read, op::JoinCgroup>();
  for (const Operation& operation : draft.operations) {
    const bool is_filter =
        &operation == draft.operations.data() && std::holds_alternative<op::SetFilter>(operation);
    if (!known[operation.index()] && !is_filter) return "the step " + name_of(operation);
  }
  const bool starts_workload = use.target == Target::kCommand && draft.scope < Scope::kSystem;
  const auto misfits = std::to_array<std::pair<bool, const char*>>(
      {{std::ranges::any_of(
            draft.events,
            [](const EventText& each) { return lower(each.name).ends_with("probe"); }),
        "a kprobe or a uprobe"},
       {use.target == Target::kPid && draft.scope != Scope::kInherit,
        "'target: pid' without 'scope: inherit'"},
       {use.target == Target::kTid && draft.scope != Scope::kTask && !samples_one_thread(draft),
        "'target: tid' without 'scope: task', unless it samples one resident thread alone"},
       {use.target == Target::kCpu && draft.scope != Scope::kSystem,
        "'target: cpu' without 'scope: system'"},
       {starts_workload && use.until != PerfUse::Until::kCommand,
        "'until' when its command is the workload"},
       {use.until == PerfUse::Until::kExit && draft.scope >= Scope::kSystem,
        "'until: exit' on whole CPUs"},
       {use.delay > 0 && (draft.operations[0] != Operation(op::Disable{}) ||
                          std::ranges::count(draft.operations, Operation(op::Disable{})) != 1 ||
                          std::ranges::count(draft.operations, Operation(op::Enable{})) != 1),
        "a 'delay' unless the first step is disable and one other is enable"},
       {use.by_term &&
            (!draft.samples() || use.defaults || draft.events.size() > 1 ||
             draft.events[0].form != EventText::Form::kName || draft.has<op::SetFilter>()),
        "'term' unless it samples one named event, without a filter"},
       {draft.has<op::Enable>() && !draft.has<op::Disable>(), "enable without a disable"},
       {use.repeats && (draft.samples() || !starts_workload ||
                        draft.workloads().size() != draft.operations.size()),
        "'repeat' unless it counts, with workloads alone, as its command"},
       {!draft.samples() && (use.pipe || !draft.drains || draft.has<op::Drain>()),
        "a pipe or a ring without a 'period' or a 'frequency'"}});
  const auto* found = std::ranges::find(misfits, true, &std::pair<bool, const char*>::first);
  return found == misfits.end() ? "" : found->second;
}

bool needs_control(const Draft& draft) {
  const PerfUse use = draft.perf.value_or(PerfUse{});
  return use.until != PerfUse::Until::kCommand || (draft.has<op::Disable>() && use.delay == 0) ||
         draft.has<op::Drain>();
}

Strings perf_words(const Draft& draft, const PerfPlaces& places) {
  const PerfUse use = draft.perf.value_or(PerfUse{});
  Strings words = {draft.samples() ? "record" : "stat"};
  const auto add_if = [&](bool wanted, const Strings& more) {
    if (wanted) words.insert(words.end(), more.begin(), more.end());
  };
  add_if(!draft.samples() && !use.read.empty(), {"record"});
  add_if(true, event_words(draft, use));
  add_if(draft.branch_filter != 0 && use.call_graph != "lbr",
         {"-j", join(names_in(kBranchFilters, draft.branch_filter), ",")});
  add_if(true, target_words(draft, use, places));
  if (draft.samples()) {
    add_options(kAttrBits, use.has_option("--off-cpu") ? 0 : draft.flags, words);
    add_options(kSampleFields, draft.sample_fields & ~fields_of_call_graph(draft), words);
    add_if(!use.call_graph.empty(), {"--call-graph", use.call_graph});
    add_if(draft.overwrites, {"--overwrite"});
    add_if(draft.ring_pages.has_value(), {"-m", std::to_string(draft.ring_pages.value_or(0))});
  }
  add_if(draft.operations[0] == Operation(op::Disable{}),
         {"-D", use.delay > 0 ? std::to_string(use.delay) : "-1"});
  add_if(use.repeats, {"-r", std::to_string(draft.operations.size())});
  return concatenated(words, use.options);
}

std::string perf_line(const Draft& draft) {
  if (!draft.perf && !one_line_does_the_same(draft)) return "";
  const Strings words = concatenated({"perf"}, perf_words(draft));
  if (draft.perf && draft.perf->target != PerfUse::Target::kCommand) return shell_line(words);
  return shell_line(concatenated(concatenated(words, {"--"}), workload_words(draft)));
}

}  // namespace pmucheck
