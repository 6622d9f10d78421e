#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

#include "oracle/examine/check.h"

namespace pmucheck {

/// Adds up how long an event was throttled while it could have counted.
class ThrottleTime {
 public:
  /// A throttle lasts until the next tick. What goes beyond that is time off the CPU, or a fault,
  /// so no throttle counts for more than `longest`.
  explicit ThrottleTime(uint64_t longest) : longest_(longest) {}

  /// Gives the length of the throttle that it ends, or 0.
  uint64_t add(const Throttle& throttle) {
    const uint64_t before = closed_;
    if (throttle.stops) {
      open_.emplace(throttle.stream_id, throttle.time);
    } else if (const auto stopped = open_.extract(throttle.stream_id)) {
      closed_ += std::min(above(throttle.time, stopped.mapped()), longest_);
    }
    return closed_ - before;
  }

  /// Streams that are still throttled count until `end`.
  [[nodiscard]] uint64_t until(uint64_t end) const {
    uint64_t total = closed_;
    for (const auto& [stream, since] : open_) total += std::min(above(end, since), longest_);
    return total;
  }

 private:
  uint64_t longest_;
  uint64_t closed_ = 0;
  std::map<uint64_t, uint64_t> open_;
};

/// For a PMU on which a throttle can cost any number of samples. `detail` may be empty.
inline Finding throttled_at_unknown_cost(const std::string& detail, const JsonValue& metrics) {
  return undecided("the event was throttled, and on this PMU nothing bounds what that costs" +
                       (detail.empty() ? "" : ": " + detail),
                   "use a longer period, or raise kernel.perf_event_max_sample_rate", metrics);
}

}  // namespace pmucheck
