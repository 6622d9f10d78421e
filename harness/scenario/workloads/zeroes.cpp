#include <fcntl.h>

#include "base/error.h"
#include "base/file.h"
#include "base/mapping.h"
#include "scenario/workloads/repeat.h"

namespace pmucheck {

namespace {

void read_device(const Workload& workload, const std::string& path, size_t bytes) {
  const Fd device(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const Mapping buffer(bytes, MAP_PRIVATE | MAP_ANONYMOUS);
  if (!device || !buffer) throw_errno("prepare to read " + path);
  repeat(workload, 1, [&](uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) {
      if (read(device.get(), buffer.data(), buffer.size()) < 0) throw_errno("read " + path);
    }
  });
}

}  // namespace

WorkloadType zeroes_workload() {
  return {"zeroes", "N long system calls, each a read of 4 MiB from /dev/zero",
          repeat_parameters("reads", 1000), [](const Workload& workload, WorkLog& /*work_log*/) {
            read_device(workload, "/dev/zero", 4 << 20);
          }};
}

// Clearing memory can be one instruction, as with x86's FSRS. A cipher retires many.
WorkloadType urandom_workload() {
  return {"urandom", "N long system calls, each a read of 256 KiB from /dev/urandom",
          repeat_parameters("reads", 1000), [](const Workload& workload, WorkLog& /*work_log*/) {
            read_device(workload, "/dev/urandom", 256 << 10);
          }};
}

}  // namespace pmucheck
