// Workloads that cause a known number of events.

#include <sys/syscall.h>

#include "base/error.h"
#include "base/mapping.h"
#include "scenario/workloads/cpu.h"
#include "scenario/workloads/fresh_pages.h"
#include "scenario/workloads/repeat.h"

namespace pmucheck {
namespace {

/// Under AddressSanitizer a write would also fault in its shadow.
__attribute__((no_sanitize("address"), noinline)) void touch(volatile char* byte) { *byte = 1; }

void cause_page_faults(const Workload& workload, WorkLog& work_log) {
  FreshPages pages;
  const Mapping& memory = pages.memory();
  work_log.add_range("data", memory.data(), memory.data() + memory.size());
  work_log.caused = repeat(workload, FreshPages::kPages, [&](uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) touch(pages.next());
  });
}

void write_to_watched_address(const Workload& workload, WorkLog& work_log) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a breakpoint is set before this process exists.
  void* const address = reinterpret_cast<void*>(kWatchedAddress);
  // Populated, since some CPUs report a write that faults once more when it is repeated.
  const Mapping memory(page_size(), MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, address);
  if (!memory || memory.data() != address) {
    throw HarnessError(fmt::format("cannot map the watched address {:#x}", kWatchedAddress));
  }
  volatile uint64_t* const watched = memory.data<uint64_t>() + workload["word"];
  work_log.add_range("data", memory.data<uint64_t>() + workload["word"],
                     memory.data<uint64_t>() + workload["word"] + 1);
  work_log.caused = repeat(workload, 32, [&](uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) *watched = i;
  });
}

/// Through a pointer, so that every call comes by the function's first instruction.
uint64_t (*const volatile probed_pointer)() = probed_function;

}  // namespace

WorkloadType page_faults_workload() {
  return {.name = "page-faults",
          .about = "exactly N page faults",
          .parameters = repeat_parameters("faults", 10'000),
          .run = cause_page_faults,
          .source = Source::kFault,
          .names_data = true};
}

WorkloadType writes_workload() {
  std::vector<Parameter> parameters = repeat_parameters("writes", 1000);
  parameters.push_back({"word", 0, 511, "write so many words above that address"});
  return {.name = "writes",
          .about = fmt::format("exactly N writes of 8 bytes to the address {:#x}", kWatchedAddress),
          .parameters = parameters,
          .run = write_to_watched_address,
          .source = Source::kWrite,
          .names_data = true};
}

WorkloadType syscalls_workload() {
  return {"syscalls", "exactly N calls of getppid(2)", repeat_parameters("calls", 10'000),
          [](const Workload& workload, WorkLog& work_log) {
            work_log.caused = repeat(workload, 256, [](uint64_t count) {
              for (uint64_t i = 0; i < count; ++i) syscall(SYS_getppid);
            });
          },
          Source::kSyscall};
}

void (*volatile inside_probed_function)() = nullptr;

[[gnu::noinline]] __attribute__((no_sanitize("address", "undefined"))) uint64_t probed_function() {
  if (inside_probed_function != nullptr) inside_probed_function();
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

WorkloadType loop_workload() {
  return {.name = "loop",
          .about = "a loop of exactly N instructions",
          .parameters = {{"count", 10'000'000, 1'000'000'000'000, "how many instructions"}},
          .run = [](const Workload& workload,
                    WorkLog& work_log) { work_log.caused = run_loop(workload["count"] / 2); },
          .source = Source::kInstruction,
          .mode = Mode::kUser};
}

}  // namespace pmucheck
