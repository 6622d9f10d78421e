#include "base/error.h"
#include "base/mapping.h"
#include "scenario/workloads/repeat.h"

namespace pmucheck {
namespace {

/// Under AddressSanitizer a write would also fault in its shadow.
__attribute__((no_sanitize("address"), noinline)) void touch(volatile char* byte) { *byte = 1; }

void cause_page_faults(const Workload& workload, WorkLog& work_log) {
  // A few pages are given back and touched again, so any number of faults takes little memory.
  constexpr size_t kPages = 64;
  const size_t page = page_size();
  const Mapping memory(kPages * page, MAP_PRIVATE | MAP_ANONYMOUS);
  if (!memory) throw_errno("map memory to fault on");
  madvise(memory.data(), memory.size(), MADV_NOHUGEPAGE);
  work_log.add_range("data", memory.data(), memory.data() + memory.size());
  size_t next = 0;
  work_log.caused = repeat(workload, kPages, [&](uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) {
      touch(memory.data() + (next * page));
      next = (next + 1) % kPages;
      if (next == 0 && madvise(memory.data(), memory.size(), MADV_DONTNEED) != 0) {
        throw_errno("give back the pages to fault on");
      }
    }
  });
}

}  // namespace

WorkloadType page_faults_workload() {
  return {.name = "page-faults",
          .about = "exactly N page faults",
          .parameters = repeat_parameters("faults", 10'000),
          .run = cause_page_faults,
          .source = Source::kFault,
          .names_data = true};
}

}  // namespace pmucheck
