#include <memory>

#include "scenario/workloads/children.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {
namespace {

void fork_storm(const Workload& workload, WorkLog& work_log) {
  const uint64_t at_once = std::max<uint64_t>(workload["together"], 1);
  const Workload each = work_of_each_task(workload);
  const auto unread = std::make_unique<WorkLog>();
  Children children;
  for (uint64_t i = 1; i <= workload["children"]; ++i) {
    const pid_t child = children.start([&] { find_workload(each.name)->run(each, *unread); });
    work_log.add_task(static_cast<uint32_t>(child));
    if (i % at_once == 0) children.wait();
  }
  children.wait();
}

}  // namespace

WorkloadType forks_workload() {
  return {
      .name = "forks",
      .about =
          "a storm of short children, each running the workload after -- (or 5,000 page faults)",
      .parameters = {{"children", 16, WorkLog::kMostTasks, "how many children"},
                     {"together", 4, WorkLog::kMostTasks, "how many of them at a time"}},
      .run = fork_storm,
      .starts_tasks = true,
      .delegates = true};
}

}  // namespace pmucheck
