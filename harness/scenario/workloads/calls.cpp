#include "scenario/workloads/repeat.h"

namespace pmucheck {
namespace {

/// Through a pointer, so that every call comes by the function's first instruction.
uint64_t (*const volatile probed_pointer)() = probed_function;

}  // namespace

[[gnu::noinline]] __attribute__((no_sanitize("address", "undefined"))) uint64_t probed_function() {
  // Asking for it makes the first instruction the usual one, which sets up a frame.
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
}

WorkloadType calls_workload() {
  return {.name = "calls",
          .about = "exactly N calls of the function that the events uprobe and uretprobe watch",
          .parameters = repeat_parameters("calls", 1000),
          .run =
              [](const Workload& workload, WorkLog& work_log) {
                work_log.caused = repeat(workload, 32, [](uint64_t count) {
                  for (uint64_t i = 0; i < count; ++i) probed_pointer();
                });
              },
          .source = Source::kCall};
}

}  // namespace pmucheck
