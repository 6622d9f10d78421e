#include "abi/events/event_syntax.h"

// clang-format off: libpfm4 brings an older copy of this header unless it comes first.
#include <linux/perf_event.h>
#include <perfmon/pfmlib_perf_event.h>
// clang-format on

#include <cstdlib>

#include "base/error.h"

namespace pmucheck {
namespace {

void start_pfm() {
  static const int status = [] {
    unsetenv("LIBPFM_FORCE_PMU");  // a forced PMU hides even the software events
    return pfm_initialize();
  }();
  if (status != PFM_SUCCESS)
    throw HarnessError(fmt::format("libpfm4 does not start: {}", pfm_strerror(status)));
}

pfm_event_info_t pfm_info(int index) {
  pfm_event_info_t info{};
  info.size = sizeof info;
  pfm_get_event_info(index, PFM_OS_PERF_EVENT, &info);
  return info;
}

/// libpfm4 encodes nothing where it finds no kernel.perf_event_paranoid: on a kernel without perf
/// events or without sysctls. The built-in cases must still load there, to run or to say why not.
std::optional<Attr> without_pfm(const std::string& name) {
  const std::map<std::string, Attr> events = {
      {"cycles", {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES}},
      {"instructions", {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS}},
      {"cpu-clock", {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK}},
      {"task-clock", {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK}},
      {"page-faults", {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS}},
      {"minor-faults", {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS_MIN}},
      {"context-switches", {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES}},
      {"cpu-migrations", {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_MIGRATIONS}}};
  const auto found = events.find(lower(name));
  return found == events.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::optional<Attr> pfm_encode(const std::string& name) {
  start_pfm();
  // The kernel's generic events come first, since a CPU's table can have a "cycles" of its own.
  for (const std::string& spelling : {"perf::" + name, name}) {
    perf_event_attr encoded{};
    pfm_perf_encode_arg_t request{};
    request.attr = &encoded;
    request.size = sizeof request;
    if (pfm_get_os_event_encoding(spelling.c_str(), PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
                                  &request) != PFM_SUCCESS) {
      continue;
    }
    // libpfm4 takes any word of r and hex digits, such as "read", for a raw event.
    if (pfm_info(request.idx).pmu == PFM_PMU_PERF_EVENT_RAW) continue;
    return Attr{.type = encoded.type,
                .config = encoded.config,
                .config1 = encoded.config1,
                .config2 = encoded.config2};
  }
  return without_pfm(name);
}

Strings pfm_event_names() {
  start_pfm();
  Strings names;
  for (int number = PFM_PMU_NONE; number < PFM_PMU_MAX; ++number) {
    pfm_pmu_info_t pmu{};
    pmu.size = sizeof pmu;
    if (pfm_get_pmu_info(static_cast<pfm_pmu_t>(number), &pmu) != PFM_SUCCESS ||
        pmu.is_present == 0 || pmu.pmu == PFM_PMU_PERF_EVENT_RAW) {
      continue;
    }
    for (int index = pmu.first_event; index >= 0; index = pfm_get_event_next(index)) {
      if (const char* name = pfm_info(index).name) names.push_back(lower(name));
    }
  }
  return names;
}

}  // namespace pmucheck
