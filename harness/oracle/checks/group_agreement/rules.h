// The two rules by which group-agreement holds a member against its leader.

#pragma once

#include <cmath>

#include "oracle/examine/check.h"

namespace pmucheck {

/// A member that counts what its leader counts.
struct Member {
  size_t event;
  size_t place;  // in the group's read
};

/// For PMUs that interrupt at each overflow: the deltas meet in every sample.
std::unique_ptr<Check> compare_samples(const Subject& subject, Member member);
/// For PMUs that deliver batches, where a member is read when the batch is drained.
std::unique_ptr<Check> compare_batches(const Subject& subject, Member member);

inline Finding no_pairs() {
  return short_of_samples("no sample holds both the leader and the member",
                          "sample a longer workload");
}

/// The samples in which two clocks of a group parted by more than is allowed. Each context switch
/// explains one `slack` of that; what the switches cannot reach must have been a stall.
class ClockGaps {
 public:
  struct Stalls {
    uint64_t samples = 0;
    double drift = 0;  // the member less the leader, added up
  };

  ClockGaps(uint64_t switches, double slack) : switches_(switches), slack_(slack) {}

  void add(double drift, double allowed) {
    const double needed = std::ceil((std::abs(drift) - allowed) / slack_);
    Stalls& alike = by_switches_needed_[std::min(whole(needed), switches_ + 1)];
    ++alike.samples;
    alike.drift += drift;
  }

  /// The switches go to the smallest gaps first, so that one long stall does not use them up.
  [[nodiscard]] Stalls stalls() const {
    Stalls stalls;
    uint64_t left = switches_;
    for (const auto& [needed, alike] : by_switches_needed_) {
      const uint64_t explained = std::min(alike.samples, left / std::max<uint64_t>(needed, 1));
      left -= explained * needed;
      stalls.samples += alike.samples - explained;
      stalls.drift += alike.drift * share(alike.samples - explained, alike.samples);
    }
    return stalls;
  }

 private:
  uint64_t switches_;
  double slack_;
  std::map<uint64_t, Stalls> by_switches_needed_;
};

}  // namespace pmucheck
