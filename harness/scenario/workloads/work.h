#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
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
  uint64_t ip;  // 0 on a CPU that workloads/cpu.h does not know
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
};

}  // namespace pmucheck
