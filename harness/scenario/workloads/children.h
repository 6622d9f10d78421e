#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "base/error.h"

namespace pmucheck {

/// A new task was refused with an errno that only an event which it inherits can have caused.
class InheritanceRefused : public HarnessError {
 public:
  explicit InheritanceRefused(int error)
      : HarnessError("cannot start a task: " + errno_text(error)), error_(error) {}
  [[nodiscard]] int error() const { return error_; }

 private:
  int error_;
};

/// Whether /proc numbers tasks as this process's PID namespace does.
bool proc_is_ours();

/// For a failed fork(2) or pthread_create(3).
[[noreturn]] void throw_task_not_started(int error);

/// "exited with status 3" or "was killed by signal 11 (Segmentation fault)".
std::string ending_text(int wait_status);

struct TaskStatus {
  char state = 0;  // R, S, Z and so on
  pid_t parent = 0;
};
/// As /proc has it; zeros if it has no such task.
TaskStatus task_status(uint32_t tid);

/// A task answers before it sleeps, and counts that are read in between would still be moving.
void await_sleep(uint32_t tid);

/// Runs `body` in so many new threads at once, and gives their tids when the kernel is rid of them.
std::vector<uint32_t> run_threads(size_t count, const std::function<void()>& body);

/// Child processes, which die with their parent and with this object.
class Children {
 public:
  Children() = default;
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children();

  /// Runs `body` in a new process. What it throws is printed, and becomes exit status 1.
  pid_t start(const std::function<void()>& body);
  /// Throws HarnessError if one failed.
  void wait();

 private:
  std::vector<pid_t> pids_;
};

}  // namespace pmucheck
