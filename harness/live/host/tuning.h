#pragma once

#include <functional>

#include "live/host/host.h"

// What a run changes of the machine, which it may only under --tune-system.
namespace pmucheck {

constexpr const char* kUserAccessSysctl = "perf_user_access";

/// Changes kernel.perf_event_max_sample_rate and perf_cpu_time_max_percent while it lives, and then
/// sets them back, also if it was the kernel that changed them. The old values wait in a locked
/// file under /run, so that two runs take turns, and a run can undo what a killed one left.
class Tuning {
 public:
  /// Brings the rate within these bounds, sets `percent` unless it is 0, and with `user_access`
  /// turns kernel.perf_user_access on. Throws Unavailable if a sysctl cannot be written.
  Tuning(const Host& host, uint64_t most, uint64_t least = 0, uint64_t percent = 0,
         bool user_access = false);
  Tuning(const Tuning&) = delete;
  Tuning& operator=(const Tuning&) = delete;
  ~Tuning();

  /// Whether the kernel adjusts the rate, and this process may set it back.
  static bool is_possible(const Host& host);
  /// Undoes what a killed run left, and says so. Empty if there was nothing to undo.
  static std::string recover(const Host& host);

 private:
  const Host& host_;
  Fd note_;
};

/// A new cgroup below this process's own, with one child. Both are removed with this object, which
/// must outlive the tasks in them.
class Cgroup {
 public:
  /// Throws Unavailable.
  Cgroup();
  Cgroup(const Cgroup&) = delete;
  Cgroup& operator=(const Cgroup&) = delete;
  ~Cgroup();

  [[nodiscard]] int fd() const { return fd_.get(); }
  /// Its path from the root of the hierarchy, as perf's -G takes it.
  [[nodiscard]] std::string name() const;
  /// `place` is "inside", "below" or "outside".
  [[nodiscard]] Fd open_folder(const std::string& place) const;
  void move(int pid, const std::string& place) const;

 private:
  void remove() const;
  [[nodiscard]] Path folder_of(const std::string& place) const;

  Path folder_;
  Fd fd_;
};

/// Takes a CPU offline and brings it back, with no signal in between. Throws Unavailable if it
/// cannot go, and HarnessError if it does not return. `meanwhile` must not throw.
void replug_cpu(const Host& host, uint32_t cpu, const std::function<void()>& meanwhile = nullptr);

}  // namespace pmucheck
