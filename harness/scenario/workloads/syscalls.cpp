#include <sys/syscall.h>
#include <unistd.h>

#include "scenario/workloads/repeat.h"

namespace pmucheck {

WorkloadType syscalls_workload() {
  return {"syscalls", "exactly N calls of getppid(2)", repeat_parameters("calls", 10'000),
          [](const Workload& workload, WorkLog& work_log) {
            work_log.caused = repeat(workload, 256, [](uint64_t count) {
              for (uint64_t i = 0; i < count; ++i) syscall(SYS_getppid);
            });
          },
          Source::kSyscall};
}

}  // namespace pmucheck
