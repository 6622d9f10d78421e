#include "tools/reproduce/prediction.h"

namespace pmucheck {

Run predicted_run(const Scenario& scenario) {
  Run run = scenario.outline();
  uint32_t last_pid = run.pid = 1;
  size_t migrations = 0;
  for (Mark& mark : run.marks) {
    if (std::holds_alternative<op::Migrate>(mark.operation))
      mark.result = run.cpus[migrations++ % run.cpus.size()];
    const Workload* workload = workload_of(mark.operation);
    if (workload == nullptr) continue;
    Work& work = mark.work.emplace();
    work.known = known_of(*workload, (*workload)["count"]);
    work.tasks_are_threads = workload->name == "threads";
    work.tasks_stay = workload->name == "resident";
    const bool starts_one = work.tasks_stay || workload->name == "idle-child";
    for (uint64_t left = starts_one ? 1 : (*workload)["threads"] + (*workload)["children"];
         left > 0; --left)
      work.tasks.push_back(++last_pid);
  }
  return run;
}

}  // namespace pmucheck
