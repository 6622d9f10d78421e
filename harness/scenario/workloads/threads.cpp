#include <memory>

#include "scenario/workloads/children.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {

WorkloadType threads_workload() {
  return {.name = "threads",
          .about = "threads that each run the workload after -- (or 5,000 page faults)",
          .parameters = {{"threads", 4, 256, "how many threads"}},
          .run =
              [](const Workload& workload, WorkLog& work_log) {
                const Workload each = work_of_each_task(workload);
                // Two threads cannot both map the watched address.
                const uint64_t at_once = each.name == "writes" ? 1 : workload["threads"];
                while (work_log.task_count < workload["threads"]) {
                  for (const uint32_t tid : run_threads(at_once, [&] {
                         find_workload(each.name)->run(each, *std::make_unique<WorkLog>());
                       }))
                    work_log.add_task(tid);
                }
                work_log.tasks_are_threads = true;
              },
          .starts_tasks = true,
          .delegates = true};
}

}  // namespace pmucheck
