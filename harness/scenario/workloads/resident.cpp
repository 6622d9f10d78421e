// A child that lives through the operations between its steps, which must reach its events too.

#include <sys/resource.h>
#include <sys/socket.h>

#include <list>
#include <memory>

#include "base/error.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/self.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {
namespace {

struct Resident {
  Workload each;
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

void order_resident(const Workload& workload, WorkLog& work_log) {
  static Children children;
  static std::list<Resident> residents;
  const Workload each = work_of_each_task(workload);
  auto found = std::ranges::find(residents, each, &Resident::each);
  if (found == residents.end()) {
    auto ends = socket_pair(SOCK_SEQPACKET);
    const pid_t pid = children.start([&] { reside(each, ends.second.get()); });
    found = residents.insert(found, {each, std::move(ends.first), pid});
  }
  write_all(found->orders.get(), "!", "to the resident child");
  if (TEMP_FAILURE_RETRY(recv(found->orders.get(), &work_log.faults, sizeof work_log.faults, 0)) <=
      0)
    throw HarnessError("the resident child has ended");
  await_sleep(static_cast<uint32_t>(found->pid));
  work_log.add_task(static_cast<uint32_t>(found->pid));
  work_log.tasks_stay = true;
}

}  // namespace

WorkloadType resident_workload() {
  return {.name = "resident",
          .about =
              "a child that stays, and at each such step runs the workload after -- (or 5,000 page "
              "faults)",
          .run = order_resident,
          .starts_tasks = true,
          .delegates = true};
}

}  // namespace pmucheck
