#pragma once

#include <sys/types.h>

#include <functional>

#include "base/file.h"

namespace pmucheck {

/// A child, and between it and this process a keeper that adopts all its descendants. The keeper
/// kills them when this object or this process ends, even by SIGKILL.
class KeptProcess {
 public:
  /// `body` gives the child's exit status.
  explicit KeptProcess(const std::function<int()>& body);
  KeptProcess(const KeptProcess&) = delete;
  KeptProcess& operator=(const KeptProcess&) = delete;
  ~KeptProcess();

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// Readable when the child has ended.
  [[nodiscard]] int ended_fd() const { return lifeline_.get(); }
  /// Waits for the child's end. To be called once.
  [[nodiscard]] int wait_status() const;

 private:
  Fd lifeline_;
  pid_t keeper_ = 0;
  pid_t pid_ = 0;
};

}  // namespace pmucheck
