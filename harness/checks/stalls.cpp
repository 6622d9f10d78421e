#include "checks/stalls.h"

#include <algorithm>
#include <cmath>

namespace pmucheck {

std::optional<uint64_t> time_seen_running(const Run& run, uint64_t period, bool user_only) {
  return time_seen_running(run.marks, period, user_only);
}

std::optional<uint64_t> time_seen_running(std::span<const Mark> marks, uint64_t period,
                                          bool user_only) {
  std::optional<uint64_t> seen;
  for (const Mark& mark : marks) {
    if (!mark.work) continue;
    const std::vector<uint64_t>& turns = mark.work->turn_time;
    if (turns.empty()) return std::nullopt;
    // The usual turn is the shortest kind that holds a tenth of the time.
    const auto usual = std::ranges::find_if(
        turns, [&](uint64_t time) { return time * 10 >= mark.work->cpu_time; });
    const size_t undisturbed = static_cast<size_t>(usual - turns.begin()) + 2;
    uint64_t time = 0;
    for (size_t n = 0; n < std::min<size_t>(turns.size(), 63); ++n) {
      if ((uint64_t{1} << n) <= period && (!user_only || n <= undisturbed)) time += turns[n];
    }
    seen = seen.value_or(0) + time;
  }
  return seen;
}

uint64_t ticks_in_stalls(uint64_t stalled, uint64_t period) {
  const double ticks = static_cast<double>(stalled) / static_cast<double>(period);
  return static_cast<uint64_t>(std::ceil(ticks + (4 * std::sqrt(ticks))));
}

}  // namespace pmucheck
