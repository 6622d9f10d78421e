#pragma once

#include <atomic>
#include <cstdint>

namespace pmucheck {

/// What a sigtrap event hands to its handler.
constexpr uint64_t kTrapData = 0x706d75;

/// In the runner: has each overflow of `fd` sent to `pid` as a real-time signal, since SIGIOs
/// merge.
void route_overflows(int fd, int pid);
/// In the workload: counts overflow signals. If `rearm_fd` is open, each one re-arms it.
void count_overflows(std::atomic<uint64_t>& count, int rearm_fd);

}  // namespace pmucheck
