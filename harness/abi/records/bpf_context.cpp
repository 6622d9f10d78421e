#include "abi/records/bpf_context.h"

#include <linux/bpf_perf_event.h>

#include <cstddef>

namespace pmucheck {

BpfContext bpf_context() {
  return {offsetof(bpf_perf_event_data, sample_period), offsetof(bpf_perf_event_data, addr)};
}

}  // namespace pmucheck
