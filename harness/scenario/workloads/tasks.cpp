// Workloads that start tasks or programs.

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <list>
#include <memory>
#include <thread>

#include "scenario/workloads/children.h"
#include "scenario/workloads/self.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {
namespace {

void fork_storm(const Workload& workload, WorkLog& work_log) {
  const uint64_t at_once = std::max<uint64_t>(workload["together"], 1);
  const Workload each = work_of_each_task(workload);
  const auto unread = std::make_unique<WorkLog>();
  Children children;
  for (uint64_t i = 1; i <= workload["children"]; ++i) {
    const pid_t child = children.start([&] { find_workload(each.name)->run(each, *unread); });
    work_log.add_task(static_cast<uint32_t>(child));
    if (i % at_once == 0) children.wait();
  }
  children.wait();
}

[[noreturn]] void sleep_for_good() {
  for (;;) pause();
}

void start_idle_child(const Workload& workload, WorkLog& work_log) {
  static Children idle;
  const pid_t child = workload["outlives"] == 0 ? idle.start(sleep_for_good) : fork();
  if (child < 0) throw_task_not_started(errno);
  if (child == 0) {
    // Under the runner it is killed at the end of the run; alone, it has to end by itself.
    constexpr unsigned kLongestLife = 600;
    alarm(kLongestLife);
    sleep_for_good();
  }
  // Its start would else run on into the next steps, and add to the times of an inherited event.
  await_sleep(static_cast<uint32_t>(child));
  work_log.add_task(static_cast<uint32_t>(child));
}

struct Resident {
  Workload workload;
  Fd orders;
  pid_t pid = 0;
};

/// Answers each order with the page faults that it took.
void reside(const Workload& each, int orders) {
  const auto unread = std::make_unique<WorkLog>();
  uint64_t before = 0;
  for (char order = 0; TEMP_FAILURE_RETRY(recv(orders, &order, 1, 0)) == 1;) {
    *unread = {};
    find_workload(each.name)->run(each, *unread);
    const uint64_t total = faults_of(RUSAGE_SELF);
    const uint64_t faults = total - std::exchange(before, total);
    send(orders, &faults, sizeof faults, MSG_NOSIGNAL);
  }
}

pid_t start_resident_thread(const Workload& each, Fd orders) {
  std::promise<pid_t> tid;
  std::future<pid_t> started = tid.get_future();
  std::thread([each, orders = std::move(orders), tid = std::move(tid)]() mutable {
    tid.set_value(gettid());
    reside(each, orders.get());
  }).detach();
  return started.get();
}

void order_resident(const Workload& workload, WorkLog& work_log) {
  static Children children;
  static std::list<Resident> residents;
  const Workload each = work_of_each_task(workload);
  const bool is_thread = workload["thread"] != 0;
  auto found = std::ranges::find(residents, workload, &Resident::workload);
  if (found == residents.end()) {
    auto ends = socket_pair(SOCK_SEQPACKET);
    const pid_t pid = is_thread ? start_resident_thread(each, std::move(ends.second))
                                : children.start([&] { reside(each, ends.second.get()); });
    found = residents.insert(found, {workload, std::move(ends.first), pid});
  }
  write_all(found->orders.get(), "!", "to the resident child");
  if (TEMP_FAILURE_RETRY(recv(found->orders.get(), &work_log.faults, sizeof work_log.faults, 0)) <=
      0)
    throw HarnessError("the resident child has ended");
  await_sleep(static_cast<uint32_t>(found->pid));
  work_log.add_task(static_cast<uint32_t>(found->pid));
  work_log.tasks_stay = true;
  work_log.tasks_are_threads = is_thread;
  // The faults of a thread are the process's own.
  if (is_thread) work_log.faults = 0;
}

[[noreturn]] void become_command(const Workload& workload, WorkLog& /*work_log*/) {
  Strings words = workload.command_line();
  const std::vector<char*> arguments = argv_of(words);
  static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
  static_cast<void>(std::signal(SIGXFSZ, SIG_DFL));
  execvp(words.at(0) == "pmucheck" ? "/proc/self/exe" : arguments[0], arguments.data());
  throw_errno("run " + words[0]);
}

}  // namespace

WorkloadType forks_workload() {
  return {
      .name = "forks",
      .about =
          "a storm of short children, each running the workload after -- (or 5,000 page faults)",
      .parameters = {{"children", 16, WorkLog::kMostTasks, "how many children"},
                     {"together", 4, WorkLog::kMostTasks, "how many of them at a time"}},
      .run = fork_storm,
      .starts_tasks = true,
      .delegates = true};
}

WorkloadType threads_workload() {
  return {.name = "threads",
          .about = "threads that each run the workload after -- (or 5,000 page faults)",
          .parameters = {{"threads", 4, 256, "how many threads"}},
          .run =
              [](const Workload& workload, WorkLog& work_log) {
                const Workload each = work_of_each_task(workload);
                // Two threads cannot both map the watched address.
                const uint64_t at_once = each.name == "writes" ? 1 : workload["threads"];
                while (work_log.task_count < workload["threads"]) {
                  for (const uint32_t tid : run_threads(at_once, [&] {
                         find_workload(each.name)->run(each, *std::make_unique<WorkLog>());
                       }))
                    work_log.add_task(tid);
                }
                work_log.tasks_are_threads = true;
              },
          .starts_tasks = true,
          .delegates = true};
}

WorkloadType idle_child_workload() {
  return {.name = "idle-child",
          .about = "a fork whose child sleeps for as long as its parent lives",
          .parameters = {{"outlives", 0, 1, "1 lets it outlive its parent, by up to ten minutes"}},
          .run = start_idle_child,
          .starts_tasks = true};
}

/// Its child lives through the operations between its steps, which must reach its events too.
WorkloadType resident_workload() {
  return {.name = "resident",
          .about =
              "a child that stays, and at each such step runs the workload after -- (or 5,000 page "
              "faults)",
          .parameters = {{"thread", 0, 1, "1 for a thread in place of a process"}},
          .run = order_resident,
          .starts_tasks = true,
          .delegates = true};
}

WorkloadType rename_workload() {
  return {.name = "rename",
          .about = "gives its task the name 'job N'",
          .parameters = {{"number", 1, 999, "the N of the name"}},
          .run =
              [](const Workload& workload, WorkLog& /*work_log*/) {
                prctl(PR_SET_NAME, fmt::format("job {}", workload["number"]).c_str());
              },
          .lasts = true};
}

WorkloadType command_workload() {
  return {.name = "command",
          .about = "any program, given after --; it takes the place of the workload's process",
          .run = become_command,
          .starts_tasks = true};
}

}  // namespace pmucheck
