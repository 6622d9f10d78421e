#include "workloads/account.h"

namespace pmucheck {

void Account::add_range(std::string_view name, const void* begin, const void* end,
                        std::string_view caller, bool indirect) {
  Range& range = ranges.at(range_count++);
  range = {{}, {}, reinterpret_cast<uintptr_t>(begin), reinterpret_cast<uintptr_t>(end), indirect};
  name.copy(range.name.data(), range.name.size() - 1);
  caller.copy(range.caller.data(), range.caller.size() - 1);
}

Work Account::work() const {
  Work work{.caused = caused,
            .cpu_time = cpu_time,
            .blocks = blocks,
            .preemptions = preemptions,
            .slept = slept};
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
  return work;
}

}  // namespace pmucheck
