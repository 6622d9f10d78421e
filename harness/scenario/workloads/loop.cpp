#include "scenario/workloads/cpu.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {

WorkloadType loop_workload() {
  return {.name = "loop",
          .about = "a loop of exactly N instructions",
          .parameters = {{"count", 10'000'000, 1'000'000'000'000, "how many instructions"}},
          .run = [](const Workload& workload,
                    WorkLog& work_log) { work_log.caused = run_loop(workload["count"] / 2); },
          .source = Source::kInstruction};
}

}  // namespace pmucheck
