#pragma once

#include <cstdint>

namespace pmucheck {

/// The offsets in this architecture's struct bpf_perf_event_data. Its header cannot be included
/// beside <sys/ptrace.h>.
struct BpfContext {
  int16_t sample_period;  // The registers come before it.
  int16_t addr;
};
BpfContext bpf_context();

}  // namespace pmucheck
