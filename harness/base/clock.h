#pragma once

#include <cstdint>
#include <ctime>

namespace pmucheck {

constexpr uint64_t kSecond = 1'000'000'000;

inline uint64_t nanoseconds_of(const timespec& time) {
  return (static_cast<uint64_t>(time.tv_sec) * 1'000'000'000) + static_cast<uint64_t>(time.tv_nsec);
}

/// Nanoseconds. Samples, marks and workloads all use the monotonic clock.
inline uint64_t now(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  clock_gettime(clock, &time);
  return nanoseconds_of(time);
}

/// The kernel's tick, in ns.
inline uint64_t tick_length() {
  timespec tick{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return nanoseconds_of(tick);
}

}  // namespace pmucheck
