#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "base/json_value.h"

namespace pmucheck {

/// Sums over equal stretches of time, which are doubled until a few of them cover all.
class Timeline {
 public:
  enum Row : uint8_t { kSamples, kLost, kThrottled };

  /// A time of 0 is none.
  void add(uint64_t time, Row row, uint64_t amount) {
    if (last_ == nullptr || time >> shift_ != last_stretch_) {
      if (time == 0) return;
      move_to(time);
    }
    (*last_)[row] += amount;
  }
  /// Null if nothing had a time.
  [[nodiscard]] JsonValue json() const;

 private:
  using Sums = std::array<uint64_t, 3>;
  void move_to(uint64_t time);

  int shift_ = 16;
  std::map<uint64_t, Sums> stretches_;
  uint64_t last_stretch_ = 0;
  Sums* last_ = nullptr;
};

}  // namespace pmucheck
