// What is particular to a run through the perf tool.

#pragma once

#include <array>

#include "abi/records/event.h"
#include "base/text.h"
#include "scenario/workloads/work.h"

namespace pmucheck {

/// How perf is to run a draft. The events, periods, fields and scope are the draft's own.
struct PerfUse {
  enum class Target : uint8_t { kCommand, kPid, kTid, kCpu };
  static constexpr std::array kTargetNames = {"command", "pid", "tid", "cpu"};
  /// What ends a perf that has attached to running tasks or to CPUs.
  enum class Until : uint8_t { kCommand, kInterrupt, kExit };
  static constexpr std::array kUntilNames = {"command", "interrupt", "exit"};

  Target target = Target::kCommand;
  Until until = Until::kCommand;
  bool pipe = false;
  bool defaults = false;  // perf is given no event and no frequency, and must choose the draft's
  bool repeats = false;   // perf stat -r, with one workload in each run
  bool by_term = false;   // The period is a term of the event, against another on the command line.
  uint64_t delay = 0;     // ms
  std::string call_graph;  // the value of --call-graph
  Strings options;
  Strings read;  // perf commands that read the recording back, as in "report --sort sym"

  [[nodiscard]] bool has_option(std::string_view start) const {
    return std::ranges::any_of(options,
                               [&](const std::string& each) { return each.starts_with(start); });
  }
  bool operator==(const PerfUse&) const = default;
};

/// What one perf command printed.
struct PerfOutput {
  Strings words;  // after "perf"
  std::string text;
};

/// The AddressRange::caller that marks a function of the kernel among PerfSession::symbols.
constexpr std::string_view kKernelSymbol = "[kernel]";

/// What a run through perf leaves beside its records.
struct PerfSession {
  Strings command;
  std::vector<Event> asked;  // the scenario's events. They are the first of Run::events.
  bool defaults = false;
  bool starts_workload = false;  // so its events also see the workload's exec and exit
  std::optional<uint32_t> cpu;   // the only one that perf watches
  uint64_t repeats = 1;
  uint64_t lifetime = 0;  // ns from perf's start to its end
  std::string failure;    // how perf failed, if it did
  std::vector<PerfOutput> outputs;
  /// The sampled functions that the program's symbol table or /proc/kallsyms names. An alias has
  /// an entry of its own.
  std::vector<AddressRange> symbols;
  std::map<std::string, std::string> header;  // what perf's header must say of the machine
};

}  // namespace pmucheck
