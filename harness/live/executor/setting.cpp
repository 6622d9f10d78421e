#include "live/executor/setting.h"

#include <sstream>

#include "live/executor/executor.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/self.h"

namespace pmucheck {

void note_code(Run& run) {
  // Without /proc of its own, the worker is a fork that has loaded nothing since.
  const std::string task = proc_is_ours() ? std::to_string(run.pid) : "self";
  for (const std::string& line : kernel_lines(fmt::format("/proc/{}/maps", task))) {
    std::istringstream in(line);
    AddressRange range;
    uint64_t offset = 0;
    char dash = 0;
    std::string access;
    std::string ignored;
    in >> std::hex >> range.begin >> dash >> range.end >> access >> offset >> ignored >> ignored >>
        std::ws;
    std::getline(in, range.name);
    if (access.find('x') == std::string::npos) continue;
    run.code.push_back(range);
    run.code_offsets.push_back(offset);
  }
}

std::vector<Event> reference_for(const Scenario& scenario) {
  Event event = scenario.events()[0];
  if (event.attr.is_software(abi::software::kCpuClock) && scenario.draft().scope < Scope::kSystem)
    event.attr.config = abi::software::kTaskClock;
  return counting_copies(event, 1);
}

std::vector<Target> on_each_of(const std::vector<uint32_t>& cpus, int pid, bool is_cgroup) {
  std::vector<Target> targets;
  targets.reserve(cpus.size());
  for (const uint32_t cpu : cpus) targets.push_back({pid, static_cast<int>(cpu), is_cgroup});
  return targets;
}

std::vector<Target> targets_of(const Scenario& scenario, int pid,
                               const std::optional<Cgroup>& cgroup) {
  const Scope scope = scenario.draft().scope;
  if (scope == Scope::kTask) return {{pid, -1}};
  if (scope != Scope::kInherit) pid = cgroup ? cgroup->fd() : -1;
  return on_each_of(scenario.cpus(), pid, cgroup.has_value());
}

std::optional<Cgroup> cgroup_for(const Draft& draft) {
  if (draft.scope != Scope::kCgroup) return std::nullopt;
  return std::optional<Cgroup>(std::in_place);
}

uint32_t Migrations::next(int pid, const std::vector<uint32_t>& cpus) {
  const uint32_t cpu = cpus[done_++ % cpus.size()];
  confine_to(pid, {cpu});
  return cpu;
}

void note_machine(const Host& host, Run& run) {
  const Event& first = run.events[0];
  run.tick = host.machine().tick;
  run.sees_every_pid = is_in_first_pid_namespace();
  run.privileged = has_every_privilege();
  run.max_sample_rate = host.max_sample_rate();
  run.least_period = sampling_facility_of(first, host).value_or(SamplingFacility{}).least_period;
  run.branch_depth = kernel_number(host.pmu_folder(first.pmu) / "caps/branches").value_or(0);
}

}  // namespace pmucheck
