#pragma once

#include <atomic>
#include <cstdint>

namespace pmucheck {

/// In the runner: has each overflow of `fd` sent to `pid` as a real-time signal, since SIGIOs
/// merge.
void route_overflows(int fd, int pid);
/// In the workload: counts overflow signals. If `rearm_fd` is open, each one re-arms it.
void count_overflows(std::atomic<uint64_t>& count, int rearm_fd);
/// In the workload: holds those signals back, or lets them in. Under a signal at each context
/// switch, a task could otherwise never sleep between two steps.
void hold_overflows(bool held);

}  // namespace pmucheck
