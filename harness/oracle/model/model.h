#pragma once

#include "scenario/trace.h"

namespace pmucheck {

/// What the operations so far have made of an event and its task.
struct InForce {
  bool enabled = true;  // it and its leader both are
  bool itself_on = true;
  bool leader_on = true;
  bool reference_on = true;  // The prctl reaches it too, and no ioctl does.
  bool filtered_out = false;
  bool outside_cgroup = false;
  bool paused = false;          // its records are lost
  bool detached = false;        // they go nowhere
  uint64_t watched = 0;         // by a breakpoint
  uint64_t overflows_left = 0;  // if IOC_REFRESH has set a limit
  std::optional<uint32_t> replugged;
  uint64_t period = 0;  // or frequency
  uint64_t period_changes = 0;
  std::optional<uint32_t> cpu;  // if the task is confined to one
  bool has_program = false;     // of BPF

  [[nodiscard]] bool drops_records() const { return paused || detached; }
};

/// One operation of a run, as it bears on one event.
struct Step {
  size_t index = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
  std::string name;         // these two are for messages
  std::string description;  // as in "step 3 (spin after migrate, on CPU 1)"

  InForce in_force;              // once it has taken effect
  bool toggled_by_exec = false;  // so `enabled` holds only from somewhere in its middle
  bool migrates = false;         // meanwhile the task can be on either CPU
  bool drains = false;
  bool execs = false;        // a program gives no account of itself, so `work` is all zeros
  std::optional<bool> woke;  // for a poll
  bool resets = false;
  /// For the step in which perf starts: the page faults of the process, up to the end of it.
  std::optional<uint64_t> start_faults;
  bool delegates = false;  // `work` was done by each of the tasks that it started
  bool killed_by_overflow = false;
  struct Exit {
    bool hung_up_before;
    bool hung_up_after;
    bool leaves_a_child;  // that has inherited the event
  };
  std::optional<Exit> exit;
  struct Attempt {
    std::string text;
    Strings due;  // errnos, by name
    int error;
    bool reached;  // else `error` is of the calls that prepare it
    bool was_left_out;
    bool is_over_rate_limit;
    bool may_be_forbidden;  // It asks for more than the run's own event, and has no privilege.
    std::string remark;
    std::optional<uint64_t> measured;
    uint64_t least;  // that it may measure
    uint64_t most;
  };
  std::optional<Attempt> attempt;
  const Page* page = nullptr;

  const Work* work = nullptr;  // if it ran a workload or a program
  Reading reading;             // of the event, after it
  uint64_t counted = 0;        // during it, by the event
  uint64_t counted_by_reference = 0;
  BpfCounts bpf;                         // during it
  std::optional<uint64_t> fullest_ring;  // the most bytes that a ring held during it

  /// Whether a workload ran while the event was enabled.
  [[nodiscard]] bool is_sampled() const { return work != nullptr && in_force.enabled; }
};

/// An operation that the kernel refused.
struct Refusal {
  std::string text;
  bool permitted;  // perf_event_open(2) lets it
};

/// What was in force for one event at each moment of a run. It follows perf_event_open(2), and is
/// the only reader of a run's operations. A recording has no steps.
class Model {
 public:
  /// `run` must outlive it. It can be an outline.
  Model(const Run& run, size_t event);

  [[nodiscard]] const Run& run() const { return run_; }
  [[nodiscard]] size_t event() const { return event_; }
  [[nodiscard]] const Attr& attr() const { return run_.events[event_].attr; }

  [[nodiscard]] std::span<const Step> steps() const { return steps_; }
  /// The last step that had begun at `time`, or the first. There must be one.
  [[nodiscard]] const Step& step_at(uint64_t time) const {
    const auto after = std::ranges::upper_bound(steps_, time, {}, &Step::begin);
    return after == steps_.begin() ? *after : after[-1];
  }
  [[nodiscard]] const InForce& in_force_at(uint64_t time) const {
    return steps_.empty() ? at_open_ : step_at(time).in_force;
  }
  /// What the workload at `time` says of the range that holds `address`; null if it has none.
  [[nodiscard]] const AddressRange* range_at(uint64_t time, uint64_t address) const;

  /// Whether an address of a sample is known to lie in no executable mapping of its task.
  [[nodiscard]] bool is_outside_code(const Origin& sample, uint64_t address) const;

  /// The first step that is of none of these kinds; null if all are.
  [[nodiscard]] const Step* first_step_outside(Operations kinds) const;
  [[nodiscard]] const std::optional<Refusal>& refusal() const { return refusal_; }
  /// Whether a step runs a workload that has this trait.
  [[nodiscard]] bool runs(bool WorkloadType::* trait) const;

  [[nodiscard]] bool has_fixed_period() const;
  [[nodiscard]] uint64_t longest_period() const;
  [[nodiscard]] bool follows_children() const;
  /// Whether each task has instances of its own. perf sets the flag on a CPU's events too.
  [[nodiscard]] bool is_inherited() const { return follows_children() && !run_.system_wide; }
  /// Whether the event also counts tasks that are not the workload's.
  [[nodiscard]] bool counts_strangers() const { return run_.system_wide && !run_.in_cgroup; }
  /// Whether the run's reference counts what this event counts.
  [[nodiscard]] bool has_reference() const;
  /// How long a reading says that the event was enabled and had no counter.
  [[nodiscard]] uint64_t time_off(const Reading& reading) const;
  /// The readings of each target after a step, as the kernel gave them. A null step gives zeros.
  [[nodiscard]] std::vector<Reading> readings_by_target(const Step* step) const;
  /// Whether the workload has started a record's task, or can have done so without naming it.
  [[nodiscard]] bool may_be_of_workload(const Origin& record) const;
  /// Whether the event writes records beside samples, throttles and losses.
  [[nodiscard]] bool writes_side_band() const;
  /// The CPUs that a task can be on; nothing unless it is the workload's or a child of it.
  [[nodiscard]] std::optional<std::span<const uint32_t>> cpus_of(uint32_t tid, uint64_t time) const;
  /// Nothing unless it is the workload's task, or one that a workload delegated to.
  [[nodiscard]] std::optional<uint32_t> process_of(uint32_t tid) const;
  /// Whether the event reaches a new task of the workload.
  [[nodiscard]] bool follows(bool thread) const;
  /// The event's, before that step.
  [[nodiscard]] Reading reading_before(const Step& step) const {
    return step.index == 0 ? Reading{} : steps_[step.index - 1].reading;
  }
  [[nodiscard]] const InForce& in_force_before(const Step& step) const {
    return step.index == 0 ? at_open_ : steps_[step.index - 1].in_force;
  }
  /// Whether an earlier step has run under the limit of an IOC_REFRESH.
  [[nodiscard]] bool was_limited_before(const Step& step) const;
  [[nodiscard]] uint64_t tasks_started() const { return tasks_started_; }
  /// The overflow signals that the task received.
  [[nodiscard]] uint64_t signals() const { return signals_; }

  // These add up the steps that are sampled.
  [[nodiscard]] uint64_t total(uint64_t Work::* field) const;
  [[nodiscard]] uint64_t sampled_steps() const;
  /// The context switches that the workloads saw of themselves.
  [[nodiscard]] uint64_t switches() const {
    return total(&Work::blocks) + total(&Work::preemptions);
  }
  /// Those, and the one with which each workload begins.
  [[nodiscard]] uint64_t schedule_ins() const { return switches() + sampled_steps(); }

 private:
  void apply(const Mark& mark, Step& step);
  /// An empty `keeps` stands for no program.
  void note_program(const std::string& keeps, InForce& in_force) const;
  void note_refusal(const Mark& mark, const Step& step);
  /// Whether an ioctl on `target` reaches `event`.
  [[nodiscard]] bool reaches(size_t target, bool group, size_t event) const;
  void toggle(size_t target, bool group, bool on, InForce& in_force) const;

  const Run& run_;
  size_t event_;
  InForce at_open_;
  std::vector<Step> steps_;
  std::map<uint32_t, size_t> step_of_child_;
  uint64_t tasks_started_ = 0;
  bool has_lasting_child_ = false;
  bool has_unnamed_tasks_ = false;
  uint64_t signals_ = 0;
  std::optional<Refusal> refusal_;
};

/// What the workload's own tasks gave one event to count in one step, by their known work.
struct Caused {
  std::vector<uint32_t> tasks;  // that did the work, and that the event reaches
  uint64_t by_each = 0;
  uint64_t unseen = 0;  // of the same kind, in tasks or modes that the event does not reach
  bool exact = false;   // no other event of the kind was caused, but for what any code causes
  bool silent = false;  // nothing at all may be counted, in any task

  [[nodiscard]] uint64_t total() const { return by_each * tasks.size(); }
};

Caused caused_in(const Model& model, const Step& step);

}  // namespace pmucheck
