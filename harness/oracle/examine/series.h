#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/json_value.h"

namespace pmucheck {

/// A few evenly spread points of a stream of any length, to plot.
class Series {
 public:
  void add(uint64_t x, uint64_t y) {
    if ((offered_++ & (stride_ - 1)) != 0) return;
    points_.push_back({x, y});
    if (points_.size() < kMostPoints) return;
    for (size_t i = 0; i < kMostPoints / 2; ++i) points_[i] = points_[2 * i];
    points_.resize(kMostPoints / 2);
    stride_ *= 2;
  }
  /// Adds a point that must show, after the stream has ended.
  void keep(uint64_t x, uint64_t y) { points_.push_back({x, y}); }

  [[nodiscard]] JsonValue json(const char* x, const char* y) const {
    auto points = points_;
    std::ranges::sort(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
    std::vector<JsonValue> pairs;
    pairs.reserve(points.size());
    for (const auto& [across, up] : points) pairs.emplace_back(std::vector{across, up});
    return {{"x", x}, {"y", y}, {"points", pairs}};
  }

 private:
  static constexpr size_t kMostPoints = 64;
  std::vector<std::array<uint64_t, 2>> points_;
  uint64_t offered_ = 0;
  uint64_t stride_ = 1;
};

}  // namespace pmucheck
