#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/mapping.h"
#include "live/executor/keeper.h"
#include "scenario/trace.h"

namespace pmucheck {

/// The process that is sampled. It runs one workload at a time, when told to, and sleeps in
/// between.
class Worker {
 public:
  /// What the runner does while it waits.
  struct Meanwhile {
    uint64_t deadline = 0;
    std::string time_limit;  // in words
    std::vector<int> fds{};
    std::function<void()> on_readable{};
  };

  Worker(std::vector<Workload> workloads, const Meanwhile& meanwhile);

  [[nodiscard]] pid_t pid() const { return process_->pid(); }
  /// Each of these throws HarnessError if the worker fails or passes the deadline.
  void rehearse();
  void count_signals(int rearm_fd);
  Work run(const Workload& workload);
  /// The overflow signals that it has received, when none is on its way any more.
  uint64_t settled_signals();

  /// Reads the event's first page into `mark`. `bytes` is the size of its ring, if it has one.
  void read_page(int fd, size_t bytes, Mark& mark);
  void exit();
  /// Whether an overflow signal killed the program that it executed.
  [[nodiscard]] bool was_killed_by_overflow() const { return killed_by_overflow_; }

 private:
  struct Shared {
    size_t ring_bytes;
    int error;
    int inheritance_error;
    bool unavailable = false;  // then its last two lines of errors are the reason and the remedy
    std::optional<Page> page;
    Account account;
    std::atomic<uint64_t> signals;
  };
  int serve(int orders);
  void order(int number, int fd = -1);
  void read_errors();

  std::vector<Workload> workloads_;
  const Meanwhile& meanwhile_;
  Mapping shared_;
  Fd orders_;
  Fd errors_;
  std::string last_errors_;
  bool has_ended_ = false;
  bool killed_by_overflow_ = false;
  std::optional<KeptProcess> process_;
};

}  // namespace pmucheck
