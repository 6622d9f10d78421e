#include "base/error.h"
#include "base/mapping.h"
#include "scenario/workloads/repeat.h"

namespace pmucheck {
namespace {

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

}  // namespace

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

}  // namespace pmucheck
