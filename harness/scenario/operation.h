#pragma once

#include <bitset>
#include <variant>

#include "scenario/workloads/workload.h"

namespace pmucheck {

namespace op {

struct NoArguments {
  bool operator==(const NoArguments&) const = default;
};

/// Runs a workload in the sampled task.
struct Work {
  Workload workload;
  bool operator==(const Work&) const = default;
};
/// Makes the sampled task execute a program, and waits for its end.
struct Exec {
  Workload program;  // the workload `command`
  bool operator==(const Exec&) const = default;
};
/// PERF_EVENT_IOC_ENABLE on each leader.
struct Enable : NoArguments {};
struct Disable : NoArguments {};
/// PERF_EVENT_IOC_PERIOD on the first event. In frequency mode it sets the frequency.
struct SetPeriod {
  uint64_t period = 0;
  bool operator==(const SetPeriod&) const = default;
};
/// Confines the task to the next of the scenario's CPUs, which is the result.
struct Migrate : NoArguments {};
/// Takes the records out of the rings.
struct Drain : NoArguments {};
/// poll(2) on the first event. The result is 1 if it woke.
struct Poll {
  bool for_rdnorm = false;  // in place of POLLIN
  bool operator==(const Poll&) const = default;
};
/// Only the read(2) that follows every operation.
struct Read : NoArguments {};
/// PERF_EVENT_IOC_ENABLE or _DISABLE on one event, and with `group` on all of its group.
struct Toggle {
  bool on = false;
  uint64_t event = 0;
  uint64_t group = 0;
  bool operator==(const Toggle&) const = default;
};
/// PR_TASK_PERF_EVENTS_ENABLE or _DISABLE in the runner, which has opened every event.
struct ToggleOwned {
  bool on = false;
  bool operator==(const ToggleOwned&) const = default;
};
struct Reset {
  uint64_t event = 0;
  uint64_t group = 0;
  bool operator==(const Reset&) const = default;
};
/// PERF_EVENT_IOC_REFRESH on the first event, which enables it for so many more overflows.
struct Refresh {
  uint64_t overflows = 0;
  bool operator==(const Refresh&) const = default;
};
/// PERF_EVENT_IOC_SET_FILTER on the first event.
struct SetFilter {
  std::string filter;
  uint64_t passes = 0;  // 1 if all of the workloads' events do, 0 if none
  bool operator==(const SetFilter&) const = default;
};
/// PERF_EVENT_IOC_PAUSE_OUTPUT on each ring.
struct PauseOutput {
  bool paused = true;
  bool operator==(const PauseOutput&) const = default;
};
/// PERF_EVENT_IOC_SET_OUTPUT of a later event: to the first one's ring, or to none.
struct SetOutput {
  bool attached = false;
  uint64_t event = 1;
  bool operator==(const SetOutput&) const = default;
};
/// PERF_EVENT_IOC_MODIFY_ATTRIBUTES on the first event, which also enables it.
struct MoveBreakpoint {
  uint64_t address = 0;
  bool operator==(const MoveBreakpoint&) const = default;
};
/// Moves the task into the events' cgroup, into a child of it, or out of both.
struct JoinCgroup {
  std::string place;
  bool operator==(const JoinCgroup&) const = default;
};
/// Takes the last of the scenario's CPUs offline and back. That CPU is the result.
struct Replug : NoArguments {};
/// The task reads the first event through its mapped page, which stays mapped.
struct ReadPage : NoArguments {};
/// The task exits. The result has bits for a POLLHUP before and after that.
struct Exit {
  static constexpr uint64_t kHungUpBefore = 1, kHungUpAfter = 2;
  bool operator==(const Exit&) const = default;
};
/// Opens a disabled copy of the first event, makes one call on it and closes it.
struct Try {
  /// Its results. A call is not tried if its 'paranoid' or 'as_nobody' cannot be met.
  static constexpr uint64_t kMade = 0, kNotPrepared = 1, kNotTried = 2;
  /// The kernel's rate limit forbids the call's frequency. The mark's remark has both numbers.
  static constexpr uint64_t kOverRateLimit = 3;
  std::string call;
  Settings with;       // fields of the copy's attr, and the call's arguments
  std::string error;   // the errnos that are right, as in "EINVAL ENOENT", or "none"
  std::string file{};  // in the folder of the event's PMU in sysfs
  std::string text{};  // what that file is to hold, as a glob, or what is written to it
  bool operator==(const Try&) const = default;
};
/// Opens a copy of the first event that nobody reads. It stays until op::CloseNeighbours.
struct OpenNeighbour {
  Settings with;         // fields of its attr
  uint64_t on_task = 0;  // 1 puts it on the sampled task, in place of the events' targets
  bool operator==(const OpenNeighbour&) const = default;
};

struct CloseNeighbours : NoArguments {};

/// Closes one of the events, or opens one that was left out at the start.
struct SetOpen {
  bool open = false;
  uint64_t event = 0;
  bool operator==(const SetOpen&) const = default;
};

/// Puts a BPF program on the first event. It counts the workload's overflows in a map, and keeps
/// the sample and the signal of all, of none or of every second one.
struct AttachBpf {
  std::string keeps = "all";
  std::string by = "ioctl";  // or "link"
  bool operator==(const AttachBpf&) const = default;
};
/// Closes the program's links.
struct DetachBpf : NoArguments {};

/// perf starts, and with it the workload if that is its command. The result is then the number of
/// page faults that the process has taken.
struct Start : NoArguments {};

/// Closes every trace: it disables and drains. The result is the number of overflow signals.
struct End : NoArguments {};

}  // namespace op

/// Whoever visits one has an overload for each, so that a forgotten operation does not compile.
using Operation =
    std::variant<op::Work, op::Exec, op::Enable, op::Disable, op::SetPeriod, op::Migrate, op::Drain,
                 op::Poll, op::Read, op::Toggle, op::ToggleOwned, op::Reset, op::Refresh,
                 op::SetFilter, op::PauseOutput, op::SetOutput, op::MoveBreakpoint, op::JoinCgroup,
                 op::Replug, op::ReadPage, op::Exit, op::Try, op::OpenNeighbour,
                 op::CloseNeighbours, op::SetOpen, op::AttachBpf, op::DetachBpf, op::Start,
                 op::End>;

template <typename... Visitors>
struct Overloads : Visitors... {
  using Visitors::operator()...;
};
template <typename... Visitors>
Overloads(Visitors...) -> Overloads<Visitors...>;

/// Kinds of operation, by their index in the variant.
using Operations = std::bitset<std::variant_size_v<Operation>>;
template <typename... Kinds>
Operations operations() {
  return (Operations().set(Operation(Kinds{}).index()) | ...);
}

/// Whether it takes a running event off the PMU, which makes a driver deliver what it holds.
bool stops_an_event(const Operation& operation);

/// Its name in a case's `steps` and in evidence. That of op::Work is its workload's.
std::string name_of(const Operation& operation);
/// The operation of that name, with no arguments.
std::optional<Operation> operation_named(const std::string& name);
/// The names that a case's `steps` can hold.
Strings step_names();

/// A value that an operation takes, by its key in a case's step and in evidence.
struct Argument {
  const char* key;
  std::variant<uint64_t*, std::string*, Settings*> value;
  bool required = false;
  uint64_t least = 0;
  uint64_t most = INT64_MAX;
  Strings words{};  // that a text can be, or the names of settings
};
/// The arguments point into `operation`. A workload is no argument.
std::vector<Argument> arguments_of(Operation& operation);

/// Null for an operation that runs none.
const Workload* workload_of(const Operation& operation);
Workload* workload_of(Operation& operation);

// The words of the step `try`.

Strings tried_calls();
/// The names that op::Try::with can hold.
Strings tried_settings();

/// As in "EINVAL"; "none" for 0.
std::string errno_name(int error);
/// The words of op::Try::error.
Strings errnos_of(const op::Try& attempt);
/// The words that op::Try::error can hold.
Strings errno_names();

/// As in "map with pages=3".
std::string description_of(const op::Try& attempt);

/// The reason and the remedy for a frequency that the kernel must refuse.
std::string over_rate_limit(uint64_t frequency, uint64_t limit);
constexpr const char* kRaiseRateLimit = "as root, raise kernel.perf_event_max_sample_rate";

}  // namespace pmucheck
