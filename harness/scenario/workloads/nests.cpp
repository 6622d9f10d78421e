// Two paths of nested calls. At the bottom of each the task leaves its CPU and then spins without a
// call, so a branch stack there shows what the context switch has left of the calls.

#include <sched.h>

#include <atomic>

#include "base/error.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/functions.h"
#include "scenario/workloads/repeat.h"

// NOLINTBEGIN(bugprone-reserved-identifier,modernize-avoid-c-arrays,bugprone-macro-parentheses)
using LeaveCpu = const std::function<void()>&;

#define PMUCHECK_NEST(path)                                        \
  PMUCHECK_FUNCTION(path##_3, LeaveCpu leave) {                    \
    leave();                                                       \
    for (uint64_t i = 0; i < 100'000; ++i) asm volatile("");       \
  }                                                                \
  PMUCHECK_FUNCTION(path##_2, LeaveCpu leave) { path##_3(leave); } \
  PMUCHECK_FUNCTION(path##_1, LeaveCpu leave) { path##_2(leave); }
PMUCHECK_NEST(nest_a)
PMUCHECK_NEST(nest_b)

namespace pmucheck {
namespace {

void note_nests(WorkLog& work_log) {
  work_log.add_range(PMUCHECK_BOUNDS(nest_a_1));
  work_log.add_range(PMUCHECK_BOUNDS(nest_a_2), "nest_a_1");
  work_log.add_range(PMUCHECK_BOUNDS(nest_a_3), "nest_a_2");
  work_log.add_range(PMUCHECK_BOUNDS(nest_b_1));
  work_log.add_range(PMUCHECK_BOUNDS(nest_b_2), "nest_b_1");
  work_log.add_range(PMUCHECK_BOUNDS(nest_b_3), "nest_b_2");
}
// NOLINTEND(bugprone-reserved-identifier,modernize-avoid-c-arrays,bugprone-macro-parentheses)

constexpr std::array kNests = {nest_a_1, nest_b_1};

/// One task takes the paths in turn, and at the bottom of each moves to the other of two CPUs.
void nest_hopping(const Workload& workload) {
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) throw_errno("read the CPU affinity");
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE && cpus.size() < 2; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  size_t turn = 0;
  const std::function<void()> hop = [&] {
    cpu_set_t next{};
    CPU_SET(cpus.at(turn % cpus.size()), &next);
    sched_setaffinity(0, sizeof next, &next);
  };
  repeat(workload, 1, [&](uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) kNests.at(++turn % kNests.size())(hop);
  });
  sched_setaffinity(0, sizeof allowed, &allowed);
}

void run_nests(const Workload& workload, WorkLog& work_log) {
  note_nests(work_log);
  if (workload["hop"] != 0) {
    nest_hopping(workload);
    return;
  }
  std::atomic<size_t> next = 0;
  const auto keep_to_one_path = [&] {
    const auto nest = kNests.at(next++);
    const std::function<void()> leave = short_sleep;
    repeat(workload, 1, [&](uint64_t count) {
      for (uint64_t i = 0; i < count; ++i) nest(leave);
    });
  };
  for (const uint32_t tid : run_threads(kNests.size(), keep_to_one_path)) work_log.add_task(tid);
  work_log.tasks_are_threads = true;
}

}  // namespace

WorkloadType nests_workload() {
  std::vector<Parameter> parameters = repeat_parameters("descents", 100);
  parameters.push_back(
      {"hop", 0, 1, "1 has one task take both paths, and change CPUs in place of sleeping"});
  return {.name = "nests",
          .about = "two threads, each of which sleeps at the bottom of its own nested calls",
          .parameters = parameters,
          .run = run_nests,
          .mode = Mode::kUser,
          .starts_tasks = true,
          .keeps_paths = true};
}

}  // namespace pmucheck
