#include "abi/perfdata/description.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "abi/perfdata/format.h"

namespace pmucheck::perfdata {
namespace {

/// Members follow their leader, and either only count or are left for the leader to enable.
void infer_groups(std::vector<Event>& events) {
  for (size_t i = 0; i < events.size(); ++i) {
    if (events[i].leader != i) return;
  }
  for (size_t i = 1; i < events.size(); ++i) {
    const Attr& attr = events[i].attr;
    const Attr& leader = events[events[i - 1].leader].attr;
    const bool read_together = (attr.read_format & leader.read_format & abi::format::kGroup) != 0;
    const bool follows = leader.has(abi::flag::kDisabled) && !attr.has(abi::flag::kDisabled);
    if (read_together && (only_counts(attr) || follows)) events[i].leader = events[i - 1].leader;
  }
}

std::string pmu_of(const Attr& attr, const Machine& machine) {
  uint64_t type = attr.type;
  if (type == abi::type::kHardware || type == abi::type::kCache) {
    type = attr.config >> 32;
    if (type == 0) {
      const std::vector<Pmu> cores = machine.core_pmus();
      return cores.size() == 1 ? cores[0].name : "";
    }
  }
  const auto found = std::ranges::find(machine.pmus, type, &Pmu::type);
  return found == machine.pmus.end() ? "" : found->name;
}

bool asks_for_cpus(const std::string& word) {
  if (word == "--all-cpus" || word.starts_with("--cpu") || word.starts_with("-C")) return true;
  // In a cluster such as -ga, only switches without a value can stand before the a.
  const size_t first_other = word.find_first_not_of("bdgiqsvBNPRTW", 1);
  return word.starts_with('-') && first_other != std::string::npos && word[first_other] == 'a';
}

bool looks_system_wide(const Description& description) {
  // Only events of a task wait for its exec, so an -a beside them is the workload's own.
  const bool of_a_task = std::ranges::any_of(description.events, [](const Event& event) {
    return event.attr.has(abi::flag::kEnableOnExec);
  });
  const auto options_end = std::ranges::find(description.command, "--");
  return !of_a_task && std::any_of(description.command.begin(), options_end, asks_for_cpus);
}

/// perf inject numbers the events that it makes of a trace from a real one's id, plus 10^9.
void mark_made_up_events(Description& description) {
  constexpr uint64_t kOffset = 1'000'000'000, kMostKinds = 32;
  std::set<uint64_t> first_ids;
  for (const Event& event : description.events) {
    if (!event.ids.empty()) first_ids.insert(event.ids[0]);
  }
  const bool decodes_a_trace = std::ranges::any_of(
      description.command, [](const std::string& word) { return word.starts_with("--itrace"); });
  for (Event& event : description.events) {
    if (is_offcpu_event(event)) event.made_by = "perf record --off-cpu";
    if (event.ids.size() != 1 || event.ids[0] < kOffset) continue;
    const uint64_t base = event.ids[0] - kOffset;
    const auto near = first_ids.lower_bound(base - std::min(base, kMostKinds));
    if (decodes_a_trace || *near <= base) event.made_by = "perf inject";
  }
}

}  // namespace

void add_event(Description& description, const Attr& attr, Cursor id_list) {
  std::vector<uint64_t> ids(id_list.left() / 8);
  for (uint64_t& id : ids) id = id_list.u64();
  std::vector<Event>& events = description.events;
  uint64_t all_ids = ids.size();
  for (const Event& event : events) all_ids += event.ids.size();
  if (events.size() >= kMostEvents || all_ids > kMostIds) {
    throw Malformed(fmt::format("the recording is past the limit of {} events or {} ids",
                                grouped(kMostEvents), grouped(kMostIds)));
  }
  events.push_back({.attr = attr, .ids = std::move(ids), .leader = events.size()});
}

void fill_gaps(Description& description) {
  infer_groups(description.events);
  for (Event& event : description.events) {
    if (event.name.empty()) event.name = name_from_attr(event.attr);
    event.pmu = pmu_of(event.attr, description.machine);
  }
  mark_made_up_events(description);
  if (!description.system_wide) description.system_wide = looks_system_wide(description);
}

}  // namespace pmucheck::perfdata
