// Groups of senders and receivers. Every worker first waits for a start signal, which is given only
// when all are seen waiting, so each is certain to block at least once.

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "base/file.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {
namespace {

constexpr size_t kGroupSize = 20;
constexpr size_t kMessageSize = 100;

void await_start(int start) {
  pollfd watched{start, POLLIN, 0};
  // The bare system call, so that its number in /proc is known.
  TEMP_FAILURE_RETRY(syscall(SYS_ppoll, &watched, 1, nullptr, nullptr, 0));
  // The workload has given up, and its process is about to end.
  while ((watched.revents & (POLLHUP | POLLNVAL)) != 0) pause();
}

void receive_messages(int from, uint64_t count) {
  std::array<char, kMessageSize> message{};
  for (uint64_t i = 0; i < count; ++i) {
    if (recv(from, message.data(), message.size(), MSG_WAITALL) != kMessageSize) {
      throw_errno("receive a message");
    }
  }
}

void send_messages(const std::vector<int>& receivers, uint64_t loops) {
  const std::array<char, kMessageSize> message{};
  for (uint64_t i = 0; i < loops; ++i) {
    for (const int to : receivers) write_all(to, {message.data(), message.size()}, "a message");
  }
}

/// The kernel names a task's system call only while the task is off the CPU and not runnable.
/// Where that file is closed to us, the task's state has to do: it can sleep nowhere else.
bool is_waiting(uint32_t tid) {
  if (const auto call = read_kernel_file(fmt::format("/proc/{}/syscall", tid))) {
    return call->starts_with(fmt::format("{} ", SYS_ppoll));
  }
  const char state = task_status(tid).state;
  if (state == 0) throw_errno(fmt::format("see in /proc whether worker {} waits", tid));
  return state == 'S';
}

/// Starts workers as processes or as threads.
class Workers {
 public:
  Workers(bool threads, WorkLog& work_log) : use_threads_(threads), work_log_(work_log) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() {
    for (std::thread& thread : threads_) thread.detach();
  }

  void start(const std::function<void()>& work) {
    if (!use_threads_) {
      work_log_.add_task(static_cast<uint32_t>(processes_.start(work)));
      return;
    }
    std::promise<pid_t> tid;
    std::future<pid_t> started = tid.get_future();
    try {
      threads_.emplace_back([work, tid = std::move(tid)]() mutable {
        tid.set_value(gettid());
        try {
          work();
        } catch (const std::exception& error) {
          dprintf(STDERR_FILENO, "%s\n", error.what());
          _exit(1);
        }
      });
    } catch (const std::system_error& failure) {
      throw_task_not_started(failure.code().value());
    }
    work_log_.add_task(static_cast<uint32_t>(started.get()));
  }
  void wait() {
    processes_.wait();
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
  }

 private:
  bool use_threads_;
  WorkLog& work_log_;
  Children processes_;
  std::vector<std::thread> threads_;
};

void exchange_messages(const Workload& workload, WorkLog& work_log) {
  if (!proc_is_ours()) {
    throw Unavailable("/proc is not of this PID namespace, so the workers cannot be seen waiting",
                      "mount one that is, as with 'unshare --mount-proc'");
  }
  prctl(PR_SET_NAME, "sched-messaging");
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);

  const uint64_t loops = workload["loops"];
  const bool threads = workload["threads"] != 0;
  const auto start = socket_pair(SOCK_STREAM);
  std::vector<std::pair<Fd, Fd>> channels;
  Workers workers(threads, work_log);
  for (uint64_t group = 0; group < workload["groups"]; ++group) {
    if (!threads) channels.clear();  // the processes hold their own copies
    std::vector<int> receivers;
    for (size_t i = 0; i < kGroupSize; ++i) {
      const auto& channel = channels.emplace_back(socket_pair(SOCK_STREAM));
      receivers.push_back(channel.second.get());
      workers.start([signal = start.first.get(), from = channel.first.get(), loops] {
        await_start(signal);
        receive_messages(from, loops * kGroupSize);
      });
    }
    for (size_t i = 0; i < kGroupSize; ++i) {
      workers.start([signal = start.first.get(), receivers, loops] {
        await_start(signal);
        send_messages(receivers, loops);
      });
    }
  }
  for (size_t i = 0; i < work_log.task_count; ++i) {
    while (!is_waiting(work_log.tasks.at(i))) usleep(200);
  }
  work_log.tasks_must_block = true;
  write_all(start.second.get(), "!", "the start signal");
  workers.wait();
}

}  // namespace

WorkloadType sched_messaging_workload() {
  return {.name = "sched-messaging",
          .about = "groups of 20 senders and 20 receivers over sockets",
          .parameters = {{"groups", 10, WorkLog::kMostTasks / (2 * kGroupSize), "how many groups"},
                         {"loops", 10, 1'000'000, "messages from each sender to each receiver"},
                         {"threads", 0, 1, "1 for threads in place of processes"}},
          .run = exchange_messages,
          .starts_tasks = true};
}

}  // namespace pmucheck
