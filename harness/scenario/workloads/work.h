#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pmucheck {

struct AddressRange {
  std::string name;
  uint64_t begin = 0;
  uint64_t end = 0;
  std::string caller;     // of a function: the one range that calls it
  bool indirect = false;  // through a pointer

  [[nodiscard]] bool holds(uint64_t address) const { return address >= begin && address < end; }
};

/// The range that calls `function`; null if it is the outermost.
inline const AddressRange* caller_among(const std::vector<AddressRange>& ranges,
                                        const AddressRange& function) {
  const auto found = std::ranges::find(ranges, function.caller, &AddressRange::name);
  return found == ranges.end() ? nullptr : &*found;
}

/// What a workload repeats a known number of times.
enum class Source : uint8_t { kNothing, kFault, kSyscall, kWrite, kCall, kInstruction };

/// What the workload did; or if it starts tasks, what each of them did.
struct Known {
  Source source = Source::kNothing;
  uint64_t count = 0;
  uint64_t address = 0;  // that was written to
  bool exact = false;    // else `count` is the least, and any other event can have occurred too
};

/// The state of a task at one page fault, which a system call and a function call follow.
struct Landmark {
  uint64_t ip;  // 0 on a CPU that portable/workloads/cpu.h does not know
  uint64_t address;
  uint64_t physical;  // 0 if the task may not know
  uint64_t page_size;
  uint64_t data_page_size;  // 0 if unknown
  uint64_t cgroup;          // 0 outside the unified hierarchy
  uint64_t syscall_number;
  uint64_t called;       // the function that uprobes watch
  uint64_t called_from;  // and its return address
  bool has_odd_entry;    // That function does not begin by saving the frame pointer.
  uint64_t register_mask;
  uint64_t stack;
  uint64_t stack_register;
  uint64_t stack_room;                 // readable bytes from `stack` up
  std::array<uint64_t, 34> registers;  // by their numbers
  uint64_t pattern_offset;             // from the stack pointer
  std::array<uint64_t, 8> pattern;
  std::array<uint64_t, 10> callers;  // return addresses, the innermost first
};

/// A side-band record that is due for something that a workload did.
struct Notice {
  static constexpr uint64_t kAny = ~0ULL;

  uint32_t type = 0;
  uint64_t asked_by = 0;  // any one of these attr bits
  uint16_t misc = 0;      // beside the mode
  uint32_t pid = 0;       // of the task in which it is written
  uint32_t tid = 0;
  std::vector<uint64_t> values;  // in the record's order
  std::string name;              // what its text ends with
  std::vector<uint8_t> build_id;
};

/// What a workload says of itself, measured without perf.
struct Work {
  uint64_t cpu_time = 0;           // its thread's CPU clock
  uint64_t blocks = 0;             // voluntary switches, from getrusage
  uint64_t preemptions = 0;        // involuntary ones
  std::optional<uint64_t> waited;  // the time in a run queue
  uint64_t slept = 0;              // time that it asked to sleep
  std::vector<uint32_t> tasks;     // the tasks that it started
  std::vector<uint32_t> must_block;
  /// From a workload that watches the clock: element n is the time that passed in iterations of
  /// its loop which took under 2^n ns and at least half that. Long ones are stalls.
  std::vector<uint64_t> turn_time;
  std::vector<AddressRange> ranges;  // its functions, and "data" for what it touched
  Known known;
  uint64_t faults = 0;  // from getrusage, with those of its tasks
  bool tasks_are_threads = false;
  bool tasks_stay = false;  // they do not exit with the workload
  std::optional<Landmark> landmark;
  std::vector<Notice> notices;
  std::string name;  // of its task; empty if the workload changed that
};

/// What a workload says of itself. It lies in memory that the runner shares, and holds no
/// pointer, so that filling it in causes no allocation and no page fault.
struct WorkLog {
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
  std::array<char, 16> name;
  std::array<Range, 8> ranges;
  std::optional<Landmark> landmark;
  std::array<SharedNotice, 24> notices;
  std::array<uint32_t, kMostTasks> tasks;

  void add_task(uint32_t tid) { tasks.at(task_count++) = tid; }
  void add_range(std::string_view name, const void* begin, const void* end,
                 std::string_view caller = {}, bool indirect = false);
  /// The calling task is the one in which the record is written.
  void add_notice(const Notice& notice);
  [[nodiscard]] Work work() const;
};

}  // namespace pmucheck
