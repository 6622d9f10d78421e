// What the programs of the step `try` share that are not in portable/tries.

#pragma once

#include "abi/records/record.h"
#include "live/executor/counters.h"
#include "live/tries/attempt.h"

namespace pmucheck {

/// An event that a program opens, reads and drains itself. It is false, with errno set, if the
/// kernel refuses it or its ring.
class OwnEvent {
 public:
  /// What the programs look at in a sample.
  struct Record {
    uint64_t period = 0;
    uint64_t ip = 0;
    uint64_t addr = 0;
    std::vector<uint64_t> chain{};
    std::vector<Branch> all_branches{};
  };
  using Records = std::vector<Record>;

  /// An event with a sample_type gets a ring.
  explicit OwnEvent(Attr attr, Target target = {}, int leader = -1);

  explicit operator bool() const { return static_cast<bool>(fd_); }
  [[nodiscard]] int fd() const { return fd_.get(); }
  void enable() const;
  void disable() const;
  [[nodiscard]] Reading reading() const { return reading_of(fd_); }
  /// These take all that the ring holds.
  std::string take_bytes();
  Records take_samples();
  /// The samples that it takes while it is enabled for `work`.
  Records samples_over(const std::function<void()>& work);
  Records samples_over(const Workload& workload);

 private:
  Event event_;
  Fd fd_;
  std::optional<Ring> ring_;
};

inline bool has_waited(const OwnEvent& event) {
  const Reading reading = event.reading();
  return reading.running < reading.enabled;
}

/// A workload that gives such an event at least so many overflows.
Workload work_for(const Attr& attr, uint64_t overflows);
/// Runs a workload in this task. The log holds until the next.
const WorkLog& work_here(const Workload& workload);

/// The kernel frees a cgroup after a grace period, and KASAN sees a use only then.
inline void await_freeing() { usleep(100'000); }

}  // namespace pmucheck
