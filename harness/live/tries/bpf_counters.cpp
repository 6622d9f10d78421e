// Events in a BPF_MAP_TYPE_PERF_EVENT_ARRAY, and the helpers that read them.

#include <bpf/bpf.h>

#include "live/tries/bpf_log.h"
#include "scenario/workloads/repeat.h"

namespace pmucheck {
namespace {

Fd event_array(uint32_t elements) {
  return new_bpf_map(BPF_MAP_TYPE_PERF_EVENT_ARRAY, sizeof(int), elements);
}

/// Reads an element by both helpers into a map: the count and the two times, and the count again.
BpfCode reading_code(const Fd& events, int64_t index, const Fd& result) {
  BpfCode code;
  code.set(kR0, 0).element(kR7, result);
  code.map(kR1, events).set(kR2, index).call(BPF_FUNC_perf_event_read).store(kR7, 24, kR0);
  code.map(kR1, events).set(kR2, index).copy(kR3, kR7).set(kR4, sizeof(bpf_perf_event_value));
  code.call(BPF_FUNC_perf_event_read_value).exit();
  return code;
}

/// What a program reads must lie between two reads by the task. Work comes between the first of
/// those and the program, so that a count which the PMU has not handed in yet is too low.
Ending read_counter(const Attempt& attempt) {
  const Target target = attempt.own_target();
  const auto cpu = static_cast<uint32_t>(attempt.settle_on_a_cpu());
  Attr attr = attempt.member();
  attr.bp_type = attempt.attr.bp_type;
  attr.config2 = attempt.attr.config2;
  const OwnEvent counter(attr, target);
  const Fd events = event_array(cpu + 1);
  const Fd result = new_bpf_map(BPF_MAP_TYPE_ARRAY, 32, 1);
  if (!counter || !put_event(events, cpu, counter.fd())) return Ending::unprepared();
  const uint64_t events_of_work = kind_of(attr) == Kind::kSoftware ? 300 : 3'000'000;
  // The last round reads the event while it is disabled.
  for (int round = 0; round < 4; ++round) {
    const Reading before = counter.reading();
    work_here(work_for(attr, events_of_work));
    if (round == 2) short_sleep();
    if (round == 3) counter.disable();
    const auto error = run_bpf_here(
        reading_code(events, round % 2 == 0 ? cpu : int64_t{BPF_F_CURRENT_CPU}, result));
    const Reading after = counter.reading();
    if (!error || has_waited(counter)) return Ending::untried();
    const std::vector<uint64_t> seen = bpf_element(result, 0, 4);
    const auto is_within = [&](uint64_t value, uint64_t Reading::* field) {
      // Loading the program takes time too, and on a whole CPU other tasks add to a count.
      const bool is_mostly_work =
          field == &Reading::value && target.pid == 0 && kind_of(attr) != Kind::kClock;
      const uint64_t least = round == 3       ? after.*field
                             : is_mostly_work ? (before.*field + after.*field) / 2
                                              : before.*field + 1;
      return value >= least && value <= after.*field;
    };
    if (*error != 0 || !is_within(seen[0], &Reading::value) ||
        !is_within(seen[3], &Reading::value) || !is_within(seen[1], &Reading::enabled) ||
        !is_within(seen[2], &Reading::running) || seen[1] != seen[2])
      return Ending::wrong(
          fmt::format("a program reads {} and {} at the times {} and {}, with the result {}; "
                      "read(2) gives {} at {} before, and {} at {} after",
                      seen[3], seen[0], seen[1], seen[2], *error, before.value, before.enabled,
                      after.value, after.enabled));
  }
  return {};
}

/// An event that is bound to one CPU is enabled, and does not run, while its task is on another.
Ending read_after_absence(const Attempt& attempt) {
  const std::vector<uint32_t> cpus = allowed_cpus();
  if (cpus.size() < 2) return Ending::untried();
  const auto own = static_cast<uint32_t>(attempt.settle_on_a_cpu());
  const OwnEvent counter(attempt.member(), {0, static_cast<int>(own)});
  const Fd events = event_array(1);
  const Fd result = new_bpf_map(BPF_MAP_TYPE_ARRAY, 32, 1);
  if (!counter || !put_event(events, 0, counter.fd())) return Ending::unprepared();
  confine_to(0, {cpus[0] == own ? cpus[1] : cpus[0]});
  work_here({"spin", {{"ms", 20}}});
  confine_to(0, {own});
  const Reading before = counter.reading();
  const auto error = run_bpf_here(reading_code(events, 0, result));
  const Reading after = counter.reading();
  if (!error) return Ending::untried();
  const std::vector<uint64_t> seen = bpf_element(result, 0, 4);
  if (*error == 0 && seen[1] >= before.enabled && seen[1] <= after.enabled &&
      seen[2] >= before.running && seen[2] <= after.running)
    return {};
  return Ending::wrong(fmt::format(
      "a program reads the times {} enabled and {} running, with the result {}; read(2) gives {} "
      "and {} before, and {} and {} after",
      seen[1], seen[2], *error, before.enabled, before.running, after.enabled, after.running));
}

/// Calls bpf_perf_event_output(), or else bpf_perf_event_read_value(), and gives its errno.
Ending use_element(const Fd& events, int64_t index, bool outputs) {
  const Fd result = new_bpf_map(BPF_MAP_TYPE_ARRAY, 32, 1);
  const std::vector<uint64_t> stale(4, BpfLog::kUnwritten);
  const uint32_t key = 0;
  bpf_map_update_elem(result.get(), &key, stale.data(), BPF_ANY);
  BpfCode output;
  output.copy(kR6, kR1).set(kR0, 0).element(kR4, result).copy(kR1, kR6).map(kR2, events);
  output.set(kR3, index).set(kR5, 8).call(BPF_FUNC_perf_event_output).exit();
  const auto error = run_bpf_here(outputs ? output : reading_code(events, index, result));
  if (!error) return Ending::untried();
  const std::vector<uint64_t> seen = bpf_element(result, 0, 4);
  if (!outputs && *error < 0 &&
      (std::count(seen.begin(), seen.begin() + 3, 0) < 3 ||
       static_cast<int64_t>(seen[3]) != *error))
    return Ending::wrong(
        "a read that fails leaves its buffer as it was, or the two helpers differ");
  return {-*error};
}

/// The copy, as the settings change it, is element 0 of two. `value` is the helper's index and
/// flags, `second` asks for output in place of a read, and `distinct` puts the copy on another CPU.
Ending misuse_array(const Attempt& attempt) {
  const std::vector<uint32_t> cpus = allowed_cpus();
  const int cpu = attempt.settle_on_a_cpu();
  Target target = attempt.setting("in_child") != 0 ? Target{getppid()} : Target{};
  if (attempt.attr.is_software(abi::software::kBpfOutput)) target = {-1, cpu};
  if (attempt.setting("distinct") != 0) {
    if (cpus.size() < 2) return Ending::untried();
    target = {-1, static_cast<int>(std::cmp_equal(cpus[0], cpu) ? cpus[1] : cpus[0])};
  }
  Attr attr = attempt.attr;
  attr.flags &= ~abi::flag::kDisabled;
  if (!attr.is_software(abi::software::kBpfOutput)) attr.sample_type = 0;  // It needs no ring.
  const OwnEvent event(attr, target);
  if (!event) return Ending::unprepared();
  const Fd events = event_array(2);
  if (!put_event(events, 0, event.fd())) return Ending::of(false);
  return use_element(events, static_cast<int64_t>(attempt.setting("value")),
                     attempt.setting("second") != 0);
}

/// An element goes when it is deleted, or when the descriptor through which it was put is closed,
/// unless the map preserves its elements. `member_removed` deletes it.
Ending empty_array(const Attempt& attempt) {
  const auto flags = static_cast<uint32_t>(attempt.setting("helper_flags"));
  const bpf_map_create_opts options{.sz = sizeof options, .map_flags = flags};
  const Fd events(bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, nullptr, 4, 4, 2, &options));
  if (!events) return flags != 0 && errno == EINVAL ? Ending::untried() : Ending::unprepared();
  bpf_map_info info{};
  uint32_t size = sizeof info;
  bpf_obj_get_info_by_fd(events.get(), &info, &size);
  Fd other(bpf_map_get_fd_by_id(info.id));
  const OwnEvent event(attempt.member());
  if (!other || !event || !put_event(other, 0, event.fd()) || !put_event(events, 1, event.fd()))
    return Ending::unprepared();
  const uint32_t key = 0;
  if (attempt.setting("member_removed") != 0) {
    bpf_map_delete_elem(events.get(), &key);
  } else {
    other.close();
  }
  const Ending kept = use_element(events, 1, false);
  if (kept.error != 0) return Ending::wrong("an element has gone with another descriptor's");
  return use_element(events, 0, false);
}

}  // namespace

TriedPrograms programs_on_bpf_counters() {
  return {{"bpf-read-counter", read_counter},
          {"bpf-read-absent", read_after_absence},
          {"bpf-misuse-array", misuse_array},
          {"bpf-empty-array", empty_array}};
}

}  // namespace pmucheck
