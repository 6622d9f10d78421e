#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/clock.h"
#include "workloads/workload.h"

namespace pmucheck {

/// The parameters of a workload that repeats one thing.
inline std::vector<Parameter> repeat_parameters(const std::string& things, uint64_t usual) {
  return {{"count", usual, 1'000'000'000'000, "how many " + things},
          {"ms", 0, 3'600'000, "in place of a count, go on for this much CPU time"},
          {"gap", 0, 1'000'000, "microseconds to spin after each"}};
}

/// Spins between two readings of the clock, which are slow under emulation.
inline void count_to(uint64_t count) {
  for (uint64_t i = 0; i < count; ++i) asm volatile("");
}

/// Calls `some(n)`, which does a thing n times, until the step is done. Gives the sum of all n.
/// `batch` things should take well under a millisecond.
template <typename Some>
uint64_t repeat(const Step& step, uint64_t batch, Some some) {
  const uint64_t gap = step["gap"] * 1000;
  const uint64_t count = step["count"];
  const uint64_t end =
      step["ms"] == 0 ? 0 : now(CLOCK_THREAD_CPUTIME_ID) + (step["ms"] * 1'000'000);
  uint64_t done = 0;
  while (end == 0 ? done < count : now(CLOCK_THREAD_CPUTIME_ID) < end) {
    uint64_t next = end == 0 ? count - done : batch;
    if (gap > 0) next = 1;
    some(next);
    done += next;
    for (const uint64_t until = gap > 0 ? now() + gap : 0; until > 0 && now() < until;)
      count_to(400);
  }
  return done;
}

}  // namespace pmucheck
