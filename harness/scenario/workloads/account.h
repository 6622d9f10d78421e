#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "scenario/workloads/work.h"

namespace pmucheck {

/// What a workload says of itself. It lies in memory that the runner shares, and holds no
/// pointer, so that filling it in causes no allocation and no page fault.
struct Account {
  static constexpr size_t kMostTasks = 8192;
  struct Range {
    std::array<char, 24> name;
    std::array<char, 24> caller;
    uint64_t begin;
    uint64_t end;
    bool indirect;
  };

  struct SharedNotice {
    uint32_t type;
    uint64_t asked_by;
    uint16_t misc;
    uint32_t pid;
    uint32_t tid;
    size_t value_count;
    size_t build_id_size;
    std::array<uint64_t, 17> values;
    std::array<char, 256> name;
    std::array<uint8_t, 20> build_id;
  };

  uint64_t caused;
  uint64_t faults;
  uint64_t cpu_time;
  uint64_t waited;
  uint64_t blocks;
  uint64_t preemptions;
  uint64_t slept;
  bool knows_waiting;
  bool watched_clock;
  bool tasks_must_block;
  bool tasks_are_threads;
  bool tasks_stay;
  size_t notice_count;
  size_t task_count;
  size_t range_count;
  std::array<uint64_t, 64> turn_time;
  std::array<Range, 8> ranges;
  std::optional<Landmark> landmark;
  std::array<SharedNotice, 24> notices;
  std::array<uint32_t, kMostTasks> tasks;

  void add_task(uint32_t tid) { tasks.at(task_count++) = tid; }
  void add_range(std::string_view name, const void* begin, const void* end,
                 std::string_view caller = {}, bool indirect = false);
  /// The calling task is the one in which it is written.
  void add_notice(const Notice& notice);
  [[nodiscard]] Work work() const;
};

}  // namespace pmucheck
