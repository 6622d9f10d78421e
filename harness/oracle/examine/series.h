#pragma once

#include <algorithm>
#include <array>

#include "abi/records/record.h"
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

/// The time between two samples of one event that follow each other on a CPU, or in a thread. It
/// remembers only a few of these, which loses little: perf copies one ring at a time.
template <typename State>
class Intervals {
 public:
  struct Slot {
    uint64_t key = 0;
    uint64_t time = 0;
    uint64_t interval = 0;  // 0 for a first sample
    State state{};
  };

  explicit Intervals(bool system_wide) : thread_mask_(system_wide ? 0 : UINT32_MAX) {}

  Slot& add(const Origin& sample) {
    constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
    const uint64_t key =
        ((sample.id * kMixer) + (uint64_t{sample.cpu} << 32) + (sample.tid & thread_mask_) + 1) *
        kMixer;
    Slot& slot = slots_[key >> (64 - kBits)];
    if (slot.key != key || sample.time < slot.time || sample.time == 0) {
      slot = {key, sample.time};
    } else {
      slot.interval = sample.time - slot.time + (sample.time == slot.time ? 1 : 0);
      slot.time = sample.time;
    }
    return slot;
  }

 private:
  static constexpr int kBits = 5;
  uint32_t thread_mask_;
  std::array<Slot, 1U << kBits> slots_{};
};

}  // namespace pmucheck
