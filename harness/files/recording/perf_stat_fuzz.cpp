// Any text, read as the output of `perf stat`, gives counts or an InputError.

#include "base/error.h"
#include "files/recording/perf_stat.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmucheck;
  static const std::vector<Event> events = {{.name = "cycles", .attr = {.sample_period = 1000}}};
  try {
    Strings warnings;
    match_counts(parse_perf_stat({reinterpret_cast<const char*>(data), size}, "stat.txt"), events,
                 "perf.data", warnings);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
