// The step `try`. Most of its programs are in portable/tries. Those here need libbpf, the parser of
// events, or what the runner has for cgroups and hotplug.

#pragma once

#include "base/mapping.h"
#include "live/host/open_event.h"
#include "portable/tries/try.h"
#include "scenario/trace.h"

namespace pmucheck {

/// How a try has ended.
struct Ending {
  int error = 0;
  uint64_t result = op::Try::kMade;
  std::string remark{};  // what went wrong, if no errno says it; or else what was measured
  std::optional<uint64_t> measured{};

  [[nodiscard]] bool is_well() const {
    return error == 0 && result == op::Try::kMade && remark.empty();
  }

  static Ending unprepared() { return {errno, op::Try::kNotPrepared}; }
  static Ending untried() { return {0, op::Try::kNotTried}; }
  static Ending of(bool succeeded) { return {succeeded ? 0 : errno}; }
  static Ending wrong(std::string what) { return {0, op::Try::kMade, std::move(what)}; }
  /// The check holds the number against the case's `least` and `most`.
  static Ending found(uint64_t number, std::string of_what) {
    return {0, op::Try::kMade, std::move(of_what), number};
  }
};

/// A call with its settings, and the copy of the first event that it is made on.
struct Attempt {
  const op::Try& call;
  Attr attr;  // disabled, unless the settings say otherwise
  std::string pmu;
  Target target;
  const Host& host;
  const ::attempt& portable;  // the same, for the functions in C

  [[nodiscard]] uint64_t setting(const char* name, uint64_t usual = 0) const;
  /// An enabled event of the same source that can join the copy's group.
  [[nodiscard]] Attr member() const;
  /// A generic hardware event that counts user mode on the copy's PMU.
  [[nodiscard]] Attr plain(uint64_t config) const;
  /// Confines this task to one CPU on which the copy can count, and gives that CPU.
  [[nodiscard]] int settle_on_a_cpu() const;
  /// Does that too, and gives a target that reaches this task: its CPU if the case is CPU-wide.
  [[nodiscard]] Target own_target() const;
};

/// A call that takes several system calls, and opens the copy itself. It runs in a child.
using TriedProgram = Ending (*)(const Attempt& attempt);

using TriedPrograms = std::map<std::string, TriedProgram>;

// By the name of the call. Each table has a file of its own.
TriedPrograms programs_on_bpf_attaching();
TriedPrograms programs_on_bpf_counters();
TriedPrograms programs_on_bpf_output();
TriedPrograms programs_on_bpf_samples();
TriedPrograms programs_on_bpf_stacks();
TriedPrograms programs_on_cgroups();
TriedPrograms programs_on_offline_cpus();
TriedPrograms programs_on_sysfs();

/// Whether the call's program is in portable/tries, and so can be printed.
bool is_portable_try(const std::string& call);
/// Without the fields that this build's headers lack. A probe's config1 points into `attr`.
perf_event_attr native_attr(const Attr& attr);

/// Does an op::Try with a copy of `first`, which is open on `target` as `first_fd`.
void attempt(const op::Try& call, const Event& first, Target target, int first_fd, const Host& host,
             Mark& mark);

}  // namespace pmucheck
