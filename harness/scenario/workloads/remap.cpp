#include <fcntl.h>

#include "base/error.h"
#include "base/mapping.h"
#include "scenario/workloads/self.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {
namespace {

/// The page keeps its content, but a reader of MMAP records has to split the program's mapping.
void map_own_code_again(const Workload& /*workload*/, WorkLog& /*work_log*/) {
  char* const code = reinterpret_cast<char*>(&probed_function);
  char* const page = code - (reinterpret_cast<uintptr_t>(code) % page_size());
  const Fd program(open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
  const auto offset = static_cast<off_t>(offset_in_program(page));
  // Writable, so that the kernel does not merge it with its neighbours.
  if (mmap(page, page_size(), PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
           program.get(), offset) == MAP_FAILED)
    throw_errno("map a page of this program again");
}

}  // namespace

WorkloadType remap_workload() {
  return {.name = "remap",
          .about = "maps one page in the middle of its own code again",
          .run = map_own_code_again,
          .lasts = true};
}

}  // namespace pmucheck
