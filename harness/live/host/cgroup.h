#pragma once

#include <string>

#include "base/file.h"

namespace pmucheck {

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
  /// `place` is "inside", "below" or "outside".
  void move(int pid, const std::string& place) const;

 private:
  void remove() const;

  Path folder_;
  Fd fd_;
};

}  // namespace pmucheck
