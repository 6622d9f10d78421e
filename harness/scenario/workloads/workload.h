#pragma once

#include "abi/records/event.h"
#include "base/text.h"
#include "portable/workloads/work.h"
#include "scenario/workloads/work.h"

namespace pmucheck {

/// The address that the workload `writes` writes to, for breakpoints to watch.
constexpr uintptr_t kWatchedAddress = WATCHED_ADDRESS;
/// The tracepoint of the system call that the workload `syscalls` makes.
constexpr const char* kCalledTracepoint = "syscalls:sys_enter_getppid";

struct Parameter {
  std::string name;
  uint64_t usual;
  uint64_t most;
  std::string about;
};

/// A workload with its arguments.
struct Workload {
  std::string name;
  std::map<std::string, uint64_t> values{};  // those that were given
  Strings command{};                         // a foreign program, for the workload `command`
  std::vector<Workload> inner{};  // what each task that it starts does, or what `command` runs

  [[nodiscard]] bool takes(const std::string& parameter) const;
  /// The workload that its tasks or its command run, or else this one.
  [[nodiscard]] const Workload& innermost() const { return inner.empty() ? *this : inner[0]; }
  /// The given value, or the parameter's usual one.
  [[nodiscard]] uint64_t operator[](const std::string& parameter) const;
  /// The command line that runs it alone.
  [[nodiscard]] Strings command_line() const;
  bool operator==(const Workload&) const = default;
};

/// The mode in which a workload spends nearly all of its time.
enum class Mode : uint8_t { kEither, kUser, kKernel };

struct WorkloadType {
  std::string name;
  std::string about;
  std::vector<Parameter> parameters;
  void (*run)(const Workload& workload, WorkLog& work_log);
  Source source = Source::kNothing;  // of what WorkLog::caused counts
  Mode mode = Mode::kEither;
  bool starts_tasks = false;
  bool names_functions = false;  // in Work::ranges
  bool takes_turns = false;      // between the loops in Work::ranges, in their order
  bool marks_registers = false;  // as markers.h says
  bool marks_data = false;       // as accesses.h says
  bool keeps_paths = false;      // Each task that it starts keeps to one tree of Work::ranges.
  bool names_data = false;
  bool sleeps = false;
  bool delegates = false;  // its tasks run Workload::inner
  bool sets_landmark = false;
  bool announces = false;    // in Work::notices
  bool lasts = false;        // What it does to its task stays, so it is not rehearsed.
  bool is_portable = false;  // It is the function work_NAME of portable/workloads.
};

const std::vector<WorkloadType>& all_workloads();
Strings workload_names();
/// Null if there is none of that name.
const WorkloadType* find_workload(const std::string& name);

/// The built-in workload that has this Workload::command_line().
Workload workload_from(const Strings& line);
inline bool starts_tasks(const Workload& workload) {
  return find_workload(workload.name)->starts_tasks;
}
/// For a workload that delegates.
Workload work_of_each_task(const Workload& workload);
/// What a workload has done, given the WorkLog::caused that it ended with.
Known known_of(const Workload& workload, uint64_t caused);
/// The instructions of the workload `loop` that make one such event; 0 if that is not known.
uint64_t instructions_per_event(const Attr& attr);

/// What the event counts, if a workload can cause a known number of that.
Source source_of(const Event& event);
/// Whether the event counts that work, one for one.
bool counts(const Event& event, const Known& known);

/// Runs a workload in this thread, and adds to its log what it used of the CPU.
void run_workload(const Workload& workload, WorkLog& work_log);
/// Runs the least of a workload, so that its code and stack are in memory when it counts.
void rehearse_workload(const Workload& workload, WorkLog& work_log);

}  // namespace pmucheck
