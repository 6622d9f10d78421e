#include <cerrno>

#include "base/clock.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {
namespace {

void sleep_often(const Workload& workload, WorkLog& work_log) {
  const uint64_t each = workload["us"] * 1000;
  for (uint64_t i = workload["count"]; i > 0; --i) {
    // The time left of a relative sleep takes in the timer's slack, and so grows under a signal at
    // each switch.
    const uint64_t end = now() + each;
    const timespec until{static_cast<time_t>(end / 1'000'000'000),
                         static_cast<long>(end % 1'000'000'000)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr) == EINTR) {
    }
    work_log.slept += each;
  }
}

}  // namespace

WorkloadType sleep_workload() {
  return {.name = "sleep",
          .about = "N sleeps",
          .parameters = {{"count", 10, 1'000'000, "how many sleeps"},
                         {"us", 5000, 3'600'000'000, "microseconds that each lasts"}},
          .run = sleep_often,
          .sleeps = true};
}

}  // namespace pmucheck
