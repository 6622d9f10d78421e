#include "files/recording/timeline.h"

#include <utility>

namespace pmucheck {

void Timeline::move_to(uint64_t time) {
  constexpr uint64_t kMostStretches = 64;
  stretches_[time >> shift_];
  while (stretches_.rbegin()->first - stretches_.begin()->first >= kMostStretches) {
    for (const auto& [stretch, sums] : std::exchange(stretches_, {})) {
      for (size_t row = 0; row < sums.size(); ++row) stretches_[stretch / 2][row] += sums[row];
    }
    ++shift_;
  }
  last_stretch_ = time >> shift_;
  last_ = &stretches_[last_stretch_];
}

JsonValue Timeline::json() const {
  if (stretches_.empty()) return {};
  const uint64_t first = stretches_.begin()->first;
  const auto row = [&](Row which) {
    std::vector<uint64_t> values(stretches_.rbegin()->first - first + 1);
    for (const auto& [stretch, sums] : stretches_) values[stretch - first] = sums[which];
    return values;
  };
  return {{"start", first << shift_},
          {"step_ns", uint64_t{1} << shift_},
          {"samples", row(kSamples)},
          {"lost", row(kLost)},
          {"throttled_ns", row(kThrottled)}};
}

}  // namespace pmucheck
