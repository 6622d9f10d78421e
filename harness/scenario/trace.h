#pragma once

#include <functional>

#include "scenario/draft.h"

namespace pmucheck {

/// What a task read in perf_event_mmap_page.
struct Page {
  uint64_t version = 0;
  uint64_t compat_version = 0;
  uint64_t index = 0;
  uint64_t count = 0;  // `offset`, and the PMU's counter if `by_pmc`
  bool by_pmc = false;
  uint64_t enabled = 0;
  uint64_t running = 0;
  uint64_t capabilities = 0;
  uint64_t size = 0;
  uint64_t data_offset = 0;
  uint64_t data_size = 0;
  uint64_t page_size = 0;    // the machine's
  bool pmc_trapped = false;  // The page names a counter, and reading that gives a signal.
  // From the CPU's own timer, where the page says how:
  std::optional<uint64_t> clock;  // perf's clock, by time_zero
  std::optional<uint64_t> age;    // the time since `enabled` was written, by time_offset
};

/// What a BPF program has counted in its map so far.
struct BpfCounts {
  uint64_t runs = 0;
  uint64_t kept = 0;  // the runs that returned 1
};

/// One operation as it was done, on the samples' clock.
struct Mark {
  Operation operation;
  uint64_t begin = 0;
  uint64_t end = 0;
  uint64_t result = 0;
  int error = 0;       // errno, if the kernel refused it
  std::string remark;  // what went wrong in a try, if no errno says it; or else what it measured
  std::optional<uint64_t> measured;
  std::optional<Work> work;  // if it ran a workload
  /// After it: one for each event, added up over the targets. Nothing reads perf's events.
  std::vector<Reading> readings;
  std::vector<std::vector<Reading>> readings_by_target;  // if there are several
  std::optional<Reading> reference;
  std::optional<Page> page;
  std::optional<BpfCounts> bpf;
  std::optional<uint64_t> fullest_ring;  // the most bytes that a ring held during it
};

/// How a foreign recording, and the count that it is held against, were made.
struct Recorded {
  bool by_perf_record = false;  // so its records are the kernel's, copied as they came
  std::string rewritten_by;     // a tool that is known to change, drop or sort them
  std::string narrowed_by;      // an option under which it has only a part of its tasks' records
  uint32_t cpus_present = 0;    // 0 if unknown

  bool count_is_of_another_run = false;
  std::string count_misfit;  // why that run may have counted other tasks, or for another time
  uint64_t count_slack = 0;  // events while the one was on and the other may have been off
};

/// All that is known of one run beside its records. A foreign recording has little but `events`.
struct Run {
  std::vector<Event> events;
  std::vector<Mark> marks;
  uint64_t started = 0;  // when the events were about to be enabled
  /// A counter of the first event's source, outside its group, over the whole run.
  std::optional<Reading> reference;
  uint32_t pid = 0;
  std::vector<uint32_t> cpus;          // where the workload could run
  std::vector<AddressRange> code;      // its executable mappings, named by their files
  std::vector<uint64_t> code_offsets;  // where each begins in its file
  bool system_wide = false;            // the events are on CPUs, and not on tasks
  bool in_cgroup = false;
  bool sees_every_pid = false;  // else a task outside the PID namespace has pid 0, as idle has
  bool privileged = false;      // The runner had every capability that perf_event_open(2) asks for.
  bool self_monitoring = false;  // The task itself made the calls, on events that were running.
  bool overwrites = false;
  bool has_own_read_format = false;
  uint64_t ring_bytes = 0;       // of each; 0 if unknown
  bool drains = false;           // the rings were read while the workloads ran
  uint64_t tick = 0;             // ns; 0 if unknown
  uint64_t max_sample_rate = 0;  // before the run; 0 if unknown
  uint64_t max_sample_rate_after = 0;
  uint64_t least_period = 0;  // if the PMU publishes one
  uint64_t branch_depth = 0;  // likewise
  double unsampled_pace = 0;  // events in a nanosecond of the workload alone; 0 if not measured
  /// The kernel lowers its rate limit until the PMU's handler takes no longer than this on average.
  uint64_t handler_time = 0;
  uint64_t stolen_at_most = 0;  // ns that a hypervisor can have taken from those CPUs, added up
  Signal signal = Signal::kNone;
  bool expects_throttling = false;      // the case proves nothing without it
  uint64_t rivals = 0;                  // counters that were opened to compete for the PMU
  std::vector<Reading> rival_readings;  // at the end
  bool pinned_rivals = false;           // one that found no counter then reads as zeros
  uint64_t rotation = 0;                // ns between two turns on the PMU; 0 if unknown
  std::string malformed;                // what the kernel gave that ended the run, if it did
  std::string fork_error;               // of a task whose events are inherited
  std::string refused;                  // why the kernel refused this run's period, if it did
  /// Names of foreign tasks whose every child must block.
  std::vector<std::string> blocking_tasks;
  Recorded recorded;
  std::optional<PerfSession> perf;  // if the run went through perf

  /// Whether the run is of a case, and not a foreign recording.
  [[nodiscard]] bool is_of_a_case() const { return !marks.empty(); }
  /// Whether the run came to its end, so that it has marks and rings.
  [[nodiscard]] bool was_completed() const {
    return refused.empty() && malformed.empty() && fork_error.empty() &&
           (!perf || perf->failure.empty());
  }
  /// The reading of an event when the run had ended, if it was taken.
  [[nodiscard]] std::optional<Reading> final_reading(size_t event) const {
    if (marks.empty() || event >= marks.back().readings.size()) return std::nullopt;
    return marks.back().readings[event];
  }
};

/// A run with a way to go through its records, be they in memory, in a file or made up.
struct Capture {
  Run run;
  std::function<void(Sink&)> replay;
};

/// What came of executing a scenario.
struct Trace {
  Run run;
  std::vector<std::string> rings;  // all that the kernel wrote to each, or perf to its files
  std::endian order = std::endian::native;

  /// Throws Malformed.
  void replay(Sink& sink) const;
};

/// The traces must outlive the result.
std::vector<Capture> captures_of(const std::vector<Trace>& traces);

}  // namespace pmucheck
