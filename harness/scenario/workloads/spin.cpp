// Spins in user mode and watches the clock, so that it can say how long it was kept from running:
// by interrupts, by other tasks or by a hypervisor.

#include <algorithm>
#include <bit>

#include "scenario/workloads/repeat.h"

namespace pmucheck {
namespace {

/// The shortest of a few turns, each a count and a reading of the clock.
uint64_t shortest_turn(uint64_t count) {
  uint64_t shortest = UINT64_MAX;
  for (int i = 0; i < 8; ++i) {
    const uint64_t began = now();
    count_to(count);
    shortest = std::min(shortest, now() - began);
  }
  return shortest;
}

void spin(const Workload& workload, WorkLog& work_log) {
  const uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + (workload["ms"] * 1'000'000);
  // Reading the clock can be a system call, so it is made a small part of a turn and left out.
  const uint64_t reading = shortest_turn(0);
  uint64_t count = 64;
  const uint64_t wanted = std::max(8 * reading, std::clamp<uint64_t>(32 * reading, 500, 2000));
  while (count < 1'000'000 && shortest_turn(count) < wanted) count *= 2;

  const uint64_t burst = workload["burst"] > 0 ? workload["burst"] * 1000 : UINT64_MAX;
  work_log.watched_clock = true;
  uint64_t used = now(CLOCK_THREAD_CPUTIME_ID);
  do {
    uint64_t last = now();
    const uint64_t until = last + std::min(end > used ? end - used : 1, burst);
    while (last < until) {
      count_to(count);
      const uint64_t turn = now() - last;
      work_log.turn_time.at(std::bit_width(turn)) += turn - std::min(turn, reading);
      last += turn;
    }
    if (workload["burst"] > 0) nap();
    used = now(CLOCK_THREAD_CPUTIME_ID);
  } while (used < end);
}

}  // namespace

WorkloadType spin_workload() {
  return {"spin",
          "a spin in user mode",
          {{"ms", 100, 3'600'000, "how much CPU time"},
           {"burst", 0, 3'600'000'000, "leave the CPU after each so many microseconds"}},
          spin};
}

}  // namespace pmucheck
