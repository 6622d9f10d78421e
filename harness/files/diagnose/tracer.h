#pragma once

#include <sys/types.h>

#include <array>

#include "files/diagnose/references.h"

namespace pmucheck {

/// Follows perf's main thread with ptrace(2), and tells the references what it does with its
/// events. Its children, the workload among them, are not traced.
class Tracer {
 public:
  /// perf is not traced from when its events are enabled until it is told to end, unless
  /// `switches_late` says that it enables or disables them in between.
  Tracer(pid_t perf, References& references, bool switches_late)
      : perf_(perf), references_(references), switches_late_(switches_late) {}

  /// Call this before perf's exec. It gives false, with errno set, if ptrace(2) is refused.
  [[nodiscard]] bool attach() const;
  /// Gives perf's wait status. It also serves a perf that is not traced.
  int follow_to_its_end();

 private:
  void at_system_call();
  void before_call();
  void after_call(int64_t result);
  void after_open(int fd);
  /// Reads perf's memory. The result is short if the mapping ends first.
  [[nodiscard]] std::string memory_at(uint64_t address, size_t size) const;

  pid_t perf_;
  References& references_;
  bool switches_late_;
  bool is_recording_ = false;  // and so is not stopped at its system calls
  bool is_ending_ = false;
  uint64_t call_ = 0;
  std::array<uint64_t, 6> arguments_{};
};

}  // namespace pmucheck
