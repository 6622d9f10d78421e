#include <unistd.h>

#include "scenario/workloads/children.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {
namespace {

[[noreturn]] void sleep_for_good() {
  for (;;) pause();
}

void start_idle_child(const Workload& workload, WorkLog& work_log) {
  static Children idle;
  const pid_t child = workload["outlives"] == 0 ? idle.start(sleep_for_good) : fork();
  if (child < 0) throw_task_not_started(errno);
  if (child == 0) {
    // Under the runner it is killed at the end of the run; alone, it has to end by itself.
    constexpr unsigned kLongestLife = 600;
    alarm(kLongestLife);
    sleep_for_good();
  }
  work_log.add_task(static_cast<uint32_t>(child));
}

}  // namespace

WorkloadType idle_child_workload() {
  return {.name = "idle-child",
          .about = "a fork whose child sleeps for as long as its parent lives",
          .parameters = {{"outlives", 0, 1, "1 lets it outlive its parent, by up to ten minutes"}},
          .run = start_idle_child,
          .starts_tasks = true};
}

}  // namespace pmucheck
