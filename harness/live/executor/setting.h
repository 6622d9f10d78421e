// What both executors set up and note around a scenario's events.

#pragma once

#include "live/host/open_event.h"
#include "live/host/tuning.h"
#include "scenario/scenario.h"

namespace pmucheck {

/// Notes the executable mappings of the run's task.
void note_code(Run& run);
/// Notes what the machine publishes about the run's first event, and who runs it.
void note_machine(const Host& host, Run& run);

/// On a task the two clocks count the same time. Taking task-clock for both keeps a fault of the
/// counting cpu-clock, which has a case of its own, out of every case that samples it.
std::vector<Event> reference_for(const Scenario& scenario);

std::vector<Target> on_each_of(const std::vector<uint32_t>& cpus, int pid, bool is_cgroup = false);
std::vector<Target> targets_of(const Scenario& scenario, int pid,
                               const std::optional<Cgroup>& cgroup);
std::optional<Cgroup> cgroup_for(const Draft& draft);

/// Does the steps `migrate` of one run, which take its CPUs in turn.
class Migrations {
 public:
  /// Confines the task to the next CPU, and gives that CPU.
  uint32_t next(int pid, const std::vector<uint32_t>& cpus);

 private:
  size_t done_ = 0;
};

}  // namespace pmucheck
