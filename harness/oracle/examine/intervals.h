#pragma once

#include <array>
#include <cstdint>

#include "abi/records/record.h"

namespace pmucheck {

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
