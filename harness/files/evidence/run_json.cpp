#include "base/clock.h"
#include "files/evidence/evidence.h"

namespace pmucheck {

PMUCHECK_JSON_FIELDS(Event, name, pmu, attr, ids, leader, made_by)
PMUCHECK_JSON_FIELDS(Reading, value, enabled, running, lost)
PMUCHECK_JSON_FIELDS(AddressRange, name, begin, end, caller, indirect)
NLOHMANN_JSON_SERIALIZE_ENUM(Source, {{Source::kNothing, "nothing"},
                                      {Source::kFault, "fault"},
                                      {Source::kSyscall, "syscall"},
                                      {Source::kWrite, "write"},
                                      {Source::kCall, "call"},
                                      {Source::kInstruction, "instruction"}})
PMUCHECK_JSON_FIELDS(Known, source, count, address, exact)
PMUCHECK_JSON_FIELDS(Landmark, ip, address, physical, page_size, cgroup, syscall_number, called,
                     called_from, has_odd_entry, register_mask, stack, stack_register, stack_room,
                     data_page_size, registers, pattern_offset, pattern, callers)
PMUCHECK_JSON_FIELDS(Notice, type, asked_by, misc, pid, tid, values, name, build_id)
PMUCHECK_JSON_FIELDS(Page, version, compat_version, index, count, by_pmc, enabled, running,
                     capabilities, size, data_offset, data_size, page_size, pmc_trapped, clock, age)
PMUCHECK_JSON_FIELDS(Work, cpu_time, blocks, preemptions, waited, slept, tasks, must_block,
                     turn_time, ranges, known, faults, tasks_are_threads, tasks_stay, landmark,
                     notices, name)
PMUCHECK_JSON_FIELDS(BpfCounts, runs, kept)
PMUCHECK_JSON_FIELDS(PerfOutput, words, text)
PMUCHECK_JSON_FIELDS(PerfSession, command, asked, defaults, starts_workload, cpu, repeats, lifetime,
                     failure, outputs, symbols, header)
PMUCHECK_JSON_FIELDS(Recorded, by_perf_record, narrowed_by, cpus_present)

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by their arguments.
void to_json(Json& out, Signal signal) { out = kSignalNames.at(static_cast<size_t>(signal)); }

void from_json(const Json& in, Signal& signal) {
  const auto* found = std::ranges::find(kSignalNames, in.get<std::string>());
  if (found == kSignalNames.end()) throw InputError(in.dump() + " is not a way to signal");
  signal = static_cast<Signal>(found - kSignalNames.begin());
}

#define PMUCHECK_MARK_FIELDS                                                                \
  begin, end, error, remark, measured, work, readings, readings_by_target, reference, page, \
      fullest_ring, bpf

/// `value` is the period of set-period, and the result of any other operation.
void to_json(Json& out, const Mark& value) {
  PMUCHECK_JSON_EACH(PMUCHECK_JSON_WRITE, PMUCHECK_MARK_FIELDS)
  const auto* change = std::get_if<op::SetPeriod>(&value.operation);
  out["step"] = name_of(value.operation);
  out["value"] = change != nullptr ? change->period : value.result;
  Operation operation = value.operation;
  for (const Argument& argument : arguments_of(operation))
    std::visit([&](const auto* given) { out["arguments"][argument.key] = *given; }, argument.value);
}

void from_json(const Json& in, Mark& value) {
  PMUCHECK_JSON_EACH(PMUCHECK_JSON_READ, PMUCHECK_MARK_FIELDS)
  const auto operation = operation_named(in.at("step"));
  if (!operation) throw InputError(in["step"].dump() + " is no step that this pmucheck knows");
  value.operation = *operation;
  for (const Argument& argument : arguments_of(value.operation)) {
    std::visit(
        [&](auto* given) {
          read_field(in.value("arguments", Json::object()), argument.key, *given);
        },
        argument.value);
  }
  auto* change = std::get_if<op::SetPeriod>(&value.operation);
  read_field(in, "value", change != nullptr ? change->period : value.result);
  if (change != nullptr && change->period == 0) throw InputError("a period is set to 0");
}
// NOLINTEND(misc-use-internal-linkage)

PMUCHECK_JSON_FIELDS(Run, events, marks, started, reference, pid, cpus, code, code_offsets,
                     system_wide, drains, tick, max_sample_rate, max_sample_rate_after,
                     least_period, signal, expects_throttling, rivals, refused, blocking_tasks,
                     unsampled_pace, handler_time, stolen_at_most, in_cgroup, sees_every_pid,
                     overwrites, has_own_read_format, rival_readings, rotation, pinned_rivals,
                     malformed, fork_error, privileged, self_monitoring, branch_depth, perf,
                     recorded)

namespace {

/// Checks take all of this for granted.
void require_whole(const Run& run) {
  const auto require = [](bool met, const char* cause) {
    if (!met) throw InputError(cause);
  };
  require(!run.events.empty(), "a run has no event");
  for (size_t i = 0; i < run.events.size(); ++i)
    require(run.events[i].leader <= i, "an event comes before its leader");
  require(run.tick <= kSecond, "the tick is longer than a second");
  if (!run.was_completed()) return;
  require(!run.marks.empty() && std::holds_alternative<op::End>(run.marks.back().operation),
          "the marks of a run do not come to its end");
  if (const auto& perf = run.perf) {
    require(
        perf->repeats > 0 && !perf->asked.empty() && perf->asked.size() <= run.events.size() &&
            std::ranges::all_of(
                perf->asked, [&](const Event& each) { return each.leader < perf->asked.size(); }),
        "the events that perf was asked for are not those of the run");
    require(std::ranges::none_of(perf->outputs, &Strings::empty, &PerfOutput::words),
            "an output of perf has no command");
  }
  uint64_t time = 0;
  for (const Mark& mark : run.marks) {
    require(mark.readings.size() == (run.perf ? 0 : run.events.size()),
            "a mark does not have one reading for each event");
    const auto& by_target = mark.readings_by_target;
    require(by_target.size() == run.marks[0].readings_by_target.size() &&
                by_target.size() <= run.cpus.size() &&
                std::ranges::all_of(
                    by_target, [&](const auto& each) { return each.size() == run.events.size(); }),
            "a mark does not have one reading for each event on each CPU");
    require(mark.work.has_value() == (workload_of(mark.operation) != nullptr),
            "a workload has no 'work', or another step has");
    require(time <= mark.begin && mark.begin <= mark.end, "the times of the marks go back");
    time = mark.end;
  }
}

}  // namespace

Json run_json(const Run& run) {
  Json out = run;
  // "ring_bytes" is what each ring had written to it.
  out["ring_size"] = run.ring_bytes;
  out["revision"] = kEvidenceRevision;
  return out;
}

Run run_from_json(const Json& in) {
  Run run = in.get<Run>();
  read_field(in, "ring_size", run.ring_bytes);
  require_whole(run);
  migrate_run(in, run);
  return run;
}

}  // namespace pmucheck
