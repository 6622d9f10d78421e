// What profilers and debuggers do with an event and its signal.

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <mutex>

#include "live/executor/worker.h"
#include "live/tries/own_event.h"
#include "oracle/numbers.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/self.h"

namespace pmucheck {
namespace {

struct ThreadSignals {
  int event = -1;
  std::atomic<uint64_t> own = 0;
  std::atomic<uint64_t> foreign = 0;
};
thread_local ThreadSignals thread_signals;

/// Each thread opens its own event and does a different amount of work, as under async-profiler
/// and Go's runtime. It must get one signal for each of its samples, and none of another's.
Ending signal_each_thread(const Attempt& attempt) {
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = [](int /*number*/, siginfo_t* info, void* /*context*/) {
    ++(info->si_fd == thread_signals.event ? thread_signals.own : thread_signals.foreign);
  };
  sigaction(SIGRTMIN, &action, nullptr);
  std::mutex lock;
  std::atomic<uint64_t> started = 0;
  Ending ending = Ending::found(0, "the most by which a thread's signals and samples differ");
  run_threads(4, [&] {
    const uint64_t overflows = 10 * ++started;
    const Workload workload = work_for(attempt.attr, overflows);
    const auto work_log = std::make_unique<WorkLog>();
    OwnEvent event(attempt.attr);
    thread_signals.event = event.fd();
    const bool is_ready = event && route_overflows(event.fd(), gettid(), SIGRTMIN);
    const Ending refusal = Ending::unprepared();
    const uint64_t samples =
        is_ready
            ? event.samples_over([&] { find_workload(workload.name)->run(workload, *work_log); })
                  .size()
            : 0;
    // The last signal comes through irq_work, which can wait for a tick.
    for (int waits = 0; waits < 30 && thread_signals.own < samples; ++waits) usleep(1000);
    const std::scoped_lock held(lock);
    if (!ending.measured) return;
    if (!is_ready) {
      ending = refusal;
    } else if (thread_signals.foreign > 0) {
      ending = Ending::wrong("a thread got the signal of another thread's event");
    } else if (2 * samples < overflows && !has_waited(event)) {
      ending = Ending::wrong(
          fmt::format("a thread has {} samples of at least {} due", samples, overflows));
    } else {
      ending.measured = std::max(*ending.measured, distance(thread_signals.own, samples));
    }
  });
  return ending;
}

/// Causes events without end, and counts its page faults in `progress` as it goes.
[[noreturn]] void run_to_be_stopped(const Attr& attr, volatile uint64_t* progress) {
  fresh_pages pages{};
  if (map_fresh_pages(&pages) != 0) throw_errno("map memory to fault on");
  for (int round = 0;; ++round) {
    // The first round brings all code into memory.
    if (round == 1) static_cast<void>(raise(SIGSTOP));
    if (kind_of(attr) == Kind::kHardware) work_here({"loop", {{"count", 100'000}}});
    for (size_t i = 0; kind_of(attr) != Kind::kHardware && i <= FRESH_PAGES; ++i) {
      *static_cast<volatile char*>(next_fresh_page(&pages)) = 1;
      *progress = *progress + 1;
    }
  }
}

/// As rr does, a tracer resets the count, sets the period and lets its tracee run until the signal
/// stops it. The count then lies at the period, or as far beyond as the skid goes.
Ending stop_at_counts(const Attempt& attempt) {
  static_cast<void>(attempt.settle_on_a_cpu());
  const Mapping shared(page_size(), MAP_SHARED | MAP_ANONYMOUS);
  if (!shared) return Ending::unprepared();
  volatile uint64_t* progress = shared.data<uint64_t>();
  Children children;
  const pid_t child = children.start([&] {
    if (ptrace(PTRACE_TRACEME, 0, 0L, 0L) != 0) return;
    alarm(10);
    run_to_be_stopped(attempt.attr, progress);
  });
  int status = 0;
  if (waitpid(child, &status, 0) != child || !WIFSTOPPED(status)) return Ending::untried();
  Attr attr = attempt.attr;
  attr.sample_type = 0;
  const OwnEvent event(attr, {child});
  if (!event || !route_overflows(event.fd(), child, SIGIO)) return Ending::unprepared();
  uint64_t furthest = 0;
  for (const uint64_t times : {3, 1, 7, 2, 5, 1}) {
    const uint64_t period = (times * attr.sample_period) + times;
    const uint64_t before = *progress;
    ioctl(event.fd(), PERF_EVENT_IOC_RESET, 0);
    ioctl(event.fd(), PERF_EVENT_IOC_PERIOD, &period);
    event.enable();
    ptrace(PTRACE_CONT, child, 0L, 0L);
    waitpid(child, &status, 0);
    event.disable();
    if (has_waited(event)) return Ending::untried();
    const uint64_t count = event.reading().value;
    if (!WIFSTOPPED(status) || WSTOPSIG(status) != SIGIO || count < period)
      return Ending::wrong(fmt::format("at a period of {}, the thread {} at the count {}", period,
                                       WSTOPSIG(status) == SIGIO ? "stops" : "has not been stopped",
                                       count));
    furthest = std::max(furthest, count - period);
    // The thread is stopped in a fault, which it has not counted yet.
    if (kind_of(attr) != Kind::kHardware)
      furthest = std::max(furthest, above(distance(*progress - before, count), 1));
  }
  return Ending::found(furthest, "the furthest that the thread ran beyond its period");
}

}  // namespace

TriedPrograms programs_on_profilers() {
  return {{"signal-each-thread", signal_each_thread}, {"stop-at-counts", stop_at_counts}};
}

}  // namespace pmucheck
