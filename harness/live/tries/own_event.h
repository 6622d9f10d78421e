// What the programs of the step `try` share.

#pragma once

#include "abi/records/record.h"
#include "live/executor/counters.h"
#include "live/tries/attempt.h"

namespace pmucheck {

/// An event that a program opens, reads and drains itself. It is false, with errno set, if the
/// kernel refuses it or its ring.
class OwnEvent {
 public:
  /// What the programs look at in a record.
  struct Record {
    uint32_t type = 0;
    uint16_t misc = 0;
    uint32_t pid = 0;
    uint32_t tid = 0;
    uint64_t period = 0;
    bool has_user_registers = false;
    bool defers_its_chain = false;
    uint64_t physical_address = 0;  // in the raw data of an IBS op
    uint64_t ip = 0;
    uint64_t frames = 0;  // of its call chain, without the markers of context
    uint64_t time = 0;
    std::vector<Branch> branches{};  // but for those of a wrong path
    std::vector<uint64_t> chain{};
    uint64_t addr = 0;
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
  Records take_records();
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

template <typename Test>
uint64_t records_that(const OwnEvent::Records& records, Test test) {
  return static_cast<uint64_t>(std::ranges::count_if(records, test));
}
inline uint64_t records_of(uint32_t type, const OwnEvent::Records& records) {
  return records_that(records, [&](const auto& each) { return each.type == type; });
}

/// A workload that gives such an event at least so many overflows.
Workload work_for(const Attr& attr, uint64_t overflows);
/// Runs a workload in this task. The log holds until the next.
const WorkLog& work_here(const Workload& workload);

/// The kernel frees an event or a cgroup after a grace period, and KASAN sees a use only then.
inline void await_freeing() { usleep(100'000); }

/// Whether no pinned event of another user, such as the NMI watchdog, is on this CPU's PMU.
bool pmu_is_free(const Attempt& attempt, int cpu);

/// A dummy that can lead or join a group of `member`.
Attr dummy_beside(const Attr& member);

}  // namespace pmucheck
