#pragma once

#include <sys/types.h>

#include <atomic>
#include <csignal>

#include "base/file.h"
#include "base/mapping.h"
#include "scenario/trace.h"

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

/// si_perf_data, which the C library does not name. It follows si_addr.
unsigned long trap_data_of(const siginfo_t& info);

/// Has each overflow of `fd` sent to the thread `tid`, usually as a real-time signal, since SIGIOs
/// merge. It gives false, with errno set, if the kernel refuses.
bool route_overflows(int fd, int tid, int signal = SIGRTMIN);
/// In the workload: counts overflow signals. If `rearm_fd` is open, each one re-arms it.
void count_overflows(std::atomic<uint64_t>& count, int rearm_fd);
/// In the workload: holds those signals back, or lets them in. Under a signal at each context
/// switch, a task could otherwise never sleep between two steps.
void hold_overflows(bool held);
/// IOC_REFRESH would enable an event again that the runner has disabled.
void allow_rearming(bool allowed);

#if defined(__x86_64__) || defined(__aarch64__)
constexpr bool kReadsCounters = true;
#else
constexpr bool kReadsCounters = false;
#endif

/// Reads one of the PMU's counters from user mode; nothing if the CPU refuses.
std::optional<uint64_t> read_pmc(uint32_t counter);

/// Reads the calling task's event through its first page, as perf_event_open(2) tells to.
Page read_own_page(const Mapping& mapping);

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

  enum class Kind : uint8_t {
    kChild,
    kSelf,     // It is this thread, whose CPUs are given back at the end.
    kCommand,  // Another program starts it, with command_line() and passed_fds().
  };
  /// That program has ended, and the worker has not failed.
  class StarterEnded : public std::exception {};
  /// The word after the program's name that makes pmucheck such a worker.
  static constexpr const char* kCommandWord = "--as-worker";

  Worker(std::vector<Workload> workloads, const Meanwhile& meanwhile, Kind kind);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] pid_t pid() const;

  [[nodiscard]] Strings command_line() const;
  [[nodiscard]] std::vector<int> passed_fds() const;
  /// Waits until the command has started and sleeps, and gives the page faults that it has taken.
  /// `starter_ended` becomes readable when the program that starts it has ended.
  uint64_t await_start(int starter_ended);
  /// What pmucheck does when it is started with command_line(). It gives the exit status.
  static int serve_as_command(const Strings& line);

  /// Each of these throws HarnessError if the worker fails or passes the deadline.
  void rehearse();
  void count_signals(int rearm_fd);
  Work run(const Workload& workload);
  /// The overflow signals that the worker has received, when none is on its way any more.
  uint64_t settled_signals();

  /// Reads the event's first page into `mark`. `bytes` is the size of its ring, if it has one.
  void read_page(int fd, size_t bytes, Mark& mark);
  void exit();
  /// Whether an overflow signal killed the program that the worker executed.
  [[nodiscard]] bool was_killed_by_overflow() const { return killed_by_overflow_; }

 private:
  struct Shared {
    pid_t pid;  // of a command
    uint64_t start_faults;
    bool failed;
    size_t ring_bytes;
    int error;
    int inheritance_error;
    bool unavailable = false;  // then its last two lines of errors are the reason and the remedy
    std::optional<Page> page;
    WorkLog work_log;
    std::atomic<uint64_t> signals;
  };
  Worker(std::vector<Workload> workloads, const Meanwhile& meanwhile, Fd memory);
  int serve_until_failure(int orders, int errors);
  int serve(int orders);
  void obey(int number, int fd);
  void order(int number, int fd = -1);
  /// False if the process, or the program that started it, has ended first.
  bool await_answer();
  [[noreturn]] void throw_failure(const std::string& ending);
  void read_errors();

  std::vector<Workload> workloads_;
  const Meanwhile& meanwhile_;
  Kind kind_ = Kind::kCommand;
  Fd memory_;
  Mapping shared_;
  std::pair<Fd, Fd> their_ends_;  // of orders_ and errors_, for a command
  int starter_ended_ = -1;
  Fd orders_;
  Fd errors_;
  std::string last_errors_;
  bool has_ended_ = false;
  bool killed_by_overflow_ = false;
  std::vector<uint32_t> own_cpus_;
  std::optional<Mapping> own_page_;
  std::optional<KeptProcess> process_;
};

}  // namespace pmucheck
