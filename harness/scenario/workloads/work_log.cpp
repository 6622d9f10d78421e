#include <unistd.h>

#include <algorithm>
#include <span>

#include "scenario/workloads/self.h"
#include "scenario/workloads/work.h"

namespace pmucheck {

void WorkLog::add_range(std::string_view name, const void* begin, const void* end,
                        std::string_view caller, bool indirect) {
  Range& range = ranges.at(range_count++);
  range = {{}, {}, reinterpret_cast<uintptr_t>(begin), reinterpret_cast<uintptr_t>(end), indirect};
  name.copy(range.name.data(), range.name.size() - 1);
  caller.copy(range.caller.data(), range.caller.size() - 1);
}

void WorkLog::add_notice(const Notice& notice) {
  SharedNotice& shared = notices.at(notice_count++);
  shared = {notice.type,
            notice.asked_by,
            notice.misc,
            static_cast<uint32_t>(getpid()),
            own_tid(),
            std::min(notice.values.size(), shared.values.size()),
            std::min(notice.build_id.size(), shared.build_id.size())};
  std::copy_n(notice.values.begin(), shared.value_count, shared.values.begin());
  std::copy_n(notice.build_id.begin(), shared.build_id_size, shared.build_id.begin());
  notice.name.copy(shared.name.data(), shared.name.size() - 1);
}

Work WorkLog::work() const {
  Work work{.cpu_time = cpu_time,
            .blocks = blocks,
            .preemptions = preemptions,
            .slept = slept,
            .known = {.count = caused},
            .faults = faults,
            .tasks_are_threads = tasks_are_threads,
            .tasks_stay = tasks_stay,
            .landmark = landmark,
            .name = name.data()};
  if (knows_waiting) work.waited = waited;
  work.tasks.assign(tasks.begin(), tasks.begin() + task_count);
  if (tasks_must_block) work.must_block = work.tasks;
  if (watched_clock) {
    work.turn_time.assign(turn_time.begin(), turn_time.end());
    while (work.turn_time.size() > 1 && work.turn_time.back() == 0) work.turn_time.pop_back();
  }
  for (size_t i = 0; i < range_count; ++i) {
    const Range& range = ranges.at(i);
    work.ranges.push_back(
        {range.name.data(), range.begin, range.end, range.caller.data(), range.indirect});
  }
  for (const SharedNotice& each : std::span(notices.data(), notice_count)) {
    work.notices.push_back({each.type,
                            each.asked_by,
                            each.misc,
                            each.pid,
                            each.tid,
                            {each.values.begin(), each.values.begin() + each.value_count},
                            each.name.data(),
                            {each.build_id.begin(), each.build_id.begin() + each.build_id_size}});
  }
  return work;
}

}  // namespace pmucheck
