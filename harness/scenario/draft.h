#pragma once

#include <algorithm>

#include "abi/events/event_syntax.h"
#include "base/error.h"
#include "scenario/operation.h"
#include "scenario/perf_use.h"

namespace pmucheck {

enum class Scope : uint8_t { kTask, kInherit, kSystem, kCgroup };
inline constexpr std::array kScopeNames = {"task", "inherit", "system", "cgroup"};

/// How overflows reach the sampled task.
enum class Signal : uint8_t { kNone, kOverflow, kRearm, kSigtrap };
inline constexpr std::array kSignalNames = {"", "overflow", "rearm", "sigtrap"};

/// One run as it is written, for any machine: its events, their targets and rings, and the
/// operations. The events are opened, mapped and enabled before the first of those.
struct Draft {
  static constexpr uint64_t kUsualRingBytes = 2 << 20;

  std::vector<EventText> events;
  uint64_t period = 0;  // with no period and no frequency, the events only count
  uint64_t frequency = 0;
  uint64_t flags = 0;          // of the first event, from kAttrBits
  uint64_t sample_fields = 0;  // beside the usual ones, from kSampleFields
  uint64_t branch_filter = 0;
  std::optional<uint64_t> read_format;  // in place of all that the kernel has
  Settings raw_attr;                    // of the first event, after everything else
  Signal signal = Signal::kNone;
  uint64_t rivals = 0;  // counters that compete with the events for the PMU
  bool pinned_rivals = false;
  bool reference = false;  // a counter of the first event's source, outside its group

  Scope scope = Scope::kTask;

  bool self_monitoring = false;  // the runner does the work, so its calls meet running events
  std::optional<uint64_t> ring_pages;
  bool drains = true;       // while a workload runs
  bool overwrites = false;  // the rings are mapped read-only, and read at the end
  uint32_t wakeup_events = 0;
  uint32_t watermark = 0;

  std::vector<Operation> operations;
  bool on_each_cpu = false;         // they are repeated, after a migration to each
  bool expects_throttling = false;  // the run proves nothing without it
  bool may_hang = false;        // It runs only on a disposable machine, so hazards are not refused.
  uint64_t timeout = 60;        // seconds
  std::optional<PerfUse> perf;  // Without it, the runner calls perf_event_open(2) itself.

  [[nodiscard]] bool samples() const { return period > 0 || frequency > 0; }

  [[nodiscard]] uint64_t ring_bytes() const;
  /// The workload of each operation that runs one.
  [[nodiscard]] std::vector<Workload> workloads() const;
  /// Whether a step opens this event, so that it is not open at the start.
  [[nodiscard]] bool opens_late(size_t event) const;

  /// Whether the draft may run only under --tune-system.
  [[nodiscard]] bool changes_system() const;
  [[nodiscard]] bool makes_cgroup() const;
  [[nodiscard]] bool uses_bpf() const;
  template <typename Kind>
  [[nodiscard]] bool has() const {
    return std::ranges::any_of(
        operations, [](const Operation& each) { return std::holds_alternative<Kind>(each); });
  }
  bool operator==(const Draft&) const = default;
};

/// What a case compiles to: a run, or a sweep of runs that differ in their period.
struct Recipe {
  Draft draft;                  // of the last run
  std::vector<uint64_t> sweep;  // the period of each run, if there are several
  bool fits_machine = false;    // periods and lengths of work may be changed to suit it

  [[nodiscard]] bool sweeps() const { return !sweep.empty(); }
};

/// What is wrong with a draft, and the key of a case that is to blame.
class Contradiction : public InputError {
 public:
  Contradiction(const char* key, const std::string& cause) : InputError(cause), key_(key) {}
  [[nodiscard]] const char* key() const { return key_; }

 private:
  const char* key_;
};

/// Throws Contradiction for a draft that cannot be run, whatever its events are.
void require_consistent(const Draft& draft);

/// What of a draft the perf executor has no way to do; empty if it can do it all.
std::string what_perf_cannot_do(const Draft& draft);

/// Whether the runner has to talk to perf through --control.
bool needs_control(const Draft& draft);

/// The names that a run gives to what a perf command is to watch.
struct PerfPlaces {
  std::string tasks = "PID";
  std::string cpu = "CPU";
  std::string cgroup = "CGROUP";
};
/// The subcommand and the options of perf that stand for a draft, without its output and command.
Strings perf_words(const Draft& draft, const PerfPlaces& places = {});
/// The perf command that does the same; empty if perf cannot.
std::string perf_line(const Draft& draft);

}  // namespace pmucheck
