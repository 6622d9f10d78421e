#include "scenario/workloads/children.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <future>
#include <sstream>

#include "base/clock.h"
#include "scenario/workloads/self.h"

namespace pmucheck {

void throw_task_not_started(int error) {
  if (error == EINVAL || error == ENOENT || error == EOPNOTSUPP || error == ENOSPC)
    throw InheritanceRefused(error);
  if (error == EAGAIN) {
    throw Unavailable("the limit on processes leaves no room for the workload's tasks",
                      "raise it with 'ulimit -u', or the cgroup's pids.max");
  }
  errno = error;
  throw_errno("start a process");
}

bool proc_is_ours() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self", ignored) == std::to_string(getpid());
}

std::string ending_text(int wait_status) {
  if (WIFEXITED(wait_status)) return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(wait_status),
                     strsignal(WTERMSIG(wait_status)));
}

TaskStatus task_status(uint32_t tid) {
  const std::string line = kernel_text(fmt::format("/proc/{}/stat", tid));
  TaskStatus status;
  std::istringstream(line.substr(line.rfind(')') + 1)) >> status.state >> status.parent;
  return status;
}

void await_sleep(uint32_t tid) {
  static const bool can_see = proc_is_ours();
  // Where /proc is another PID namespace's, all that can be done is to give it time.
  if (!can_see) {
    usleep(2000);
    return;
  }
  const uint64_t give_up = now() + 1'000'000'000;
  while (task_status(tid).state == 'R' && now() < give_up) usleep(100);
}

std::vector<uint32_t> run_threads(size_t count, const std::function<void()>& body) {
  std::vector<std::future<uint32_t>> threads;
  threads.reserve(count);
  while (threads.size() < count) {
    try {
      threads.push_back(std::async(std::launch::async, [&] {
        body();
        return own_tid();
      }));
    } catch (const std::system_error& failure) {
      throw_task_not_started(failure.code().value());
    }
  }
  std::vector<uint32_t> tids;
  for (std::future<uint32_t>& thread : threads) {
    tids.push_back(thread.get());
    // A thread can be joined before its events have exited.
    while (syscall(SYS_tgkill, getpid(), tids.back(), 0) == 0) usleep(50);
  }
  return tids;
}

Children::~Children() {
  for (const pid_t pid : pids_) kill(pid, SIGKILL);
  for (const pid_t pid : pids_) waitpid(pid, nullptr, 0);
}

pid_t Children::start(const std::function<void()>& body) {
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid < 0) throw_task_not_started(errno);
  if (pid > 0) return pids_.emplace_back(pid);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Not getppid(2), which a tracepoint may be counting.
  if (kill(parent, 0) != 0) _exit(1);
  try {
    body();
  } catch (const std::exception& error) {
    dprintf(STDERR_FILENO, "%s\n", error.what());
    _exit(1);
  }
  _exit(0);
}

void Children::wait() {
  while (!pids_.empty()) {
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(pids_.back(), &status, 0)) < 0) throw_errno("wait for a child");
    pids_.pop_back();
    if (status != 0) throw HarnessError("a child of the workload " + ending_text(status));
  }
}

}  // namespace pmucheck
