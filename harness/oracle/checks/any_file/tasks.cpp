#include "oracle/checks/any_file/tasks.h"

#include <algorithm>

namespace pmucheck {
namespace {

// Together about 35 MiB.
constexpr size_t kMostLives = 130'000;
constexpr size_t kMostRanges = 700'000;
constexpr int kMostAncestors = 64;

void keep_earlier(uint64_t& kept, uint64_t time) {
  if (kept == 0 || time < kept) kept = time;
}

}  // namespace

TaskTable::Life* TaskTable::life_of(uint32_t tid) {
  if (lives_.size() < kMostLives) return &lives_[tid];
  const auto found = lives_.find(tid);
  if (found != lives_.end()) return &found->second;
  is_whole_ = false;
  return nullptr;
}

void TaskTable::add(const Task& task) {
  Life* life = life_of(task.tid);
  if (life == nullptr) return;
  life->announced = true;
  if (task.exits) {
    keep_earlier(life->first_exit, task.time);
    life->last_exit = std::max(life->last_exit, task.time);
  } else if (task.time == 0) {
    life->was_there = true;
  } else {
    life->reused = life->reused || life->first_fork > 0;
    life->parent = task.parent_pid;
    keep_earlier(life->first_fork, task.time);
    life->last_sign = std::max(life->last_sign, task.time);
  }
}

void TaskTable::add(const Comm& comm) {
  Life* life = life_of(comm.tid);
  if (life == nullptr) return;
  life->announced = true;
  life->was_there = life->was_there || comm.time == 0;
  life->last_sign = std::max(life->last_sign, comm.time);
  if (comm.execs && comm.time > 0) keep_earlier(life->first_exec, comm.time);
}

void TaskTable::add(const Mmap& mapping) {
  if (mapping.is_data || mapping.pid == Mmap::kKernel) return;
  Life* life = life_of(mapping.pid);
  if (life == nullptr || ranges_ >= kMostRanges) {
    is_whole_ = false;
    return;
  }
  life->makes_code = life->makes_code || mapping.is_anonymous;
  std::vector<Range>& code = life->code;
  Range range{mapping.begin, mapping.begin + std::min(mapping.length, ~mapping.begin)};
  const auto first = std::ranges::lower_bound(code, range.begin, {}, &Range::end);
  const auto last = std::ranges::upper_bound(code, range.end, {}, &Range::begin);
  if (first < last)
    range = {std::min(range.begin, first->begin), std::max(range.end, last[-1].end)};
  ranges_ -= code.size();
  code.insert(code.erase(first, last), range);
  ranges_ += code.size();
}

TaskTable::Range TaskTable::code_at(uint32_t pid, uint64_t address) const {
  for (int i = 0; i < kMostAncestors; ++i) {
    const auto found = lives_.find(pid);
    if (found == lives_.end()) break;
    const Life& life = found->second;
    const auto range = std::ranges::upper_bound(life.code, address, {}, &Range::end);
    if (range != life.code.end() && range->holds(address)) return *range;
    if (life.first_fork == 0) break;
    pid = life.parent;
  }
  return {};
}

bool TaskTable::has_all_code(uint32_t pid, uint64_t time) const {
  for (int i = 0; i < kMostAncestors; ++i) {
    const auto found = lives_.find(pid);
    if (found == lives_.end()) break;
    const Life& life = found->second;
    if (life.reused || life.makes_code || (life.was_there && life.first_fork > 0)) break;
    if (life.first_exec > 0 && life.first_exec < time) return true;
    if (life.first_fork == 0) break;
    pid = life.parent;
    time = life.first_fork;
  }
  return false;
}

}  // namespace pmucheck
