#pragma once

#include <unordered_map>

#include "abi/records/record.h"

namespace pmucheck {

/// What a recording's side-band records say of its tasks and their code, in whatever order they
/// come. Its memory is bounded; past that it is no longer whole.
class TaskTable {
 public:
  struct Range {
    uint64_t begin = 0;
    uint64_t end = 0;
    [[nodiscard]] bool holds(uint64_t address) const { return address - begin < end - begin; }
  };

  /// Of all the tasks that have had one tid. A time of 0 is none.
  struct Life {
    uint64_t first_fork = 0;
    uint64_t first_exec = 0;
    uint64_t last_sign = 0;  // of life: a FORK or a COMM
    uint64_t first_exit = 0;
    uint64_t last_exit = 0;
    uint32_t parent = 0;  // the process
    bool announced = false;
    bool was_there = false;  // before the recording
    bool reused = false;
    bool makes_code = false;  // in anonymous memory, which mremap(2) moves with no record
    std::vector<Range> code;  // sorted and apart, if it is a process

    // Its samples.
    uint64_t first_in_user = UINT64_MAX;
    uint64_t last_in_user = 0;
    uint32_t samples = 0;
    uint32_t outside_life = 0;  // by what was known when they came
  };

  void add(const Task& task);
  void add(const Comm& comm);
  void add(const Mmap& mapping);

  /// Null if there is no room for one more. The pointer stays good.
  Life* life_of(uint32_t tid);
  [[nodiscard]] const std::unordered_map<uint32_t, Life>& lives() const { return lives_; }
  [[nodiscard]] bool is_whole() const { return is_whole_; }

  /// The code that holds `address` in a process or an ancestor, at any time; else an empty range.
  [[nodiscard]] Range code_at(uint32_t pid, uint64_t address) const;
  /// Whether the kernel has told of all the code that a process had at `time`, since it or an
  /// ancestor executed a program during the recording. The rest is perf's reading of /proc.
  [[nodiscard]] bool has_all_code(uint32_t pid, uint64_t time) const;

 private:
  std::unordered_map<uint32_t, Life> lives_;
  size_t ranges_ = 0;
  bool is_whole_ = true;
};

}  // namespace pmucheck
