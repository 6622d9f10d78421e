#include "oracle/model/model.h"

#include "abi/records/fields.h"
#include "scenario/running.h"

namespace pmucheck {
namespace {

uint64_t rise_to(uint64_t now, uint64_t& before) {
  const uint64_t rise = now - std::min(now, before);
  before = now;
  return rise;
}

Step::Attempt attempt_of(const op::Try& call, const Mark& mark, const Run& run) {
  const auto bound = [&](const char* name, uint64_t usual) {
    return call.with.contains(name) ? call.with.at(name) : usual;
  };
  return {description_of(call),
          errnos_of(call),
          mark.error,
          mark.result == op::Try::kMade,
          mark.result == op::Try::kNotTried,
          mark.result == op::Try::kOverRateLimit,
          call.with.contains("as_nobody") || (!run.privileged && !call.with.empty()),
          mark.remark,
          mark.measured,
          bound("least", 0),
          bound("most", UINT64_MAX)};
}

bool enabled_after_exec(const Attr& attr, bool enabled) {
  for (const AttrBit& bit : kAttrBits) {
    if (attr.has(bit.mask)) enabled = bit.enabled_after_exec.value_or(enabled);
  }
  return enabled;
}

}  // namespace

Model::Model(const Run& run, size_t event) : run_(run), event_(event) {
  // A pipe can end, or go on to its records, before it has described an event.
  if (run.events.empty()) return;
  at_open_ = {.watched = attr().config1, .period = attr().sample_period};
  uint64_t own = 0;
  uint64_t reference = 0;
  BpfCounts bpf;
  std::string after;
  const Operation opens_it = op::SetOpen{true, event};
  at_open_.enabled = at_open_.itself_on =
      std::ranges::count(run.marks, opens_it, &Mark::operation) == 0;
  for (const Mark& mark : run.marks) {
    Step step{.index = steps_.size(),
              .begin = mark.begin,
              .end = mark.end,
              .name = name_of(mark.operation),
              .in_force = steps_.empty() ? at_open_ : steps_.back().in_force,
              .work = mark.work ? &*mark.work : nullptr,
              .fullest_ring = mark.fullest_ring};
    if (step.index > 0 && ends_with_a_stop(run, step.index - 1)) step.begin = mark.end;
    if (event < mark.readings.size()) step.reading = mark.readings[event];
    step.counted = rise_to(step.reading.value, own);
    step.counted_by_reference = rise_to(mark.reference.value_or(Reading{}).value, reference);
    if (mark.bpf && event == 0)
      step.bpf = {rise_to(mark.bpf->runs, bpf.runs), rise_to(mark.bpf->kept, bpf.kept)};
    if (!steps_.empty() && steps_.back().work != nullptr && step.in_force.overflows_left > 0 &&
        step.in_force.enabled) {
      step.in_force.overflows_left = 0;
      toggle(0, false, false, step.in_force);
    }
    if (mark.error != 0 && !std::holds_alternative<op::Try>(mark.operation)) {
      note_refusal(mark, step);
    } else {
      apply(mark, step);
    }
    step.description =
        fmt::format("step {} ({}{}{})", step.index + 1, step.name, after,
                    step.in_force.cpu ? fmt::format(", on CPU {}", *step.in_force.cpu) : "");
    after = mark.work ? "" : " after " + step.name;
    if (mark.work) {
      for (const uint32_t child : mark.work->tasks) step_of_child_[child] = step.index;
      tasks_started_ += mark.work->tasks.size();
    }
    steps_.push_back(std::move(step));
  }
}

bool Model::reaches(size_t target, bool group, size_t event) const {
  return event == target || (group && target < run_.events.size() &&
                             run_.events[event].leader == run_.events[target].leader);
}

void Model::toggle(size_t target, bool group, bool on, InForce& in_force) const {
  if (reaches(target, group, event_)) in_force.itself_on = on;
  if (reaches(target, group, run_.events[event_].leader)) in_force.leader_on = on;
  in_force.enabled = in_force.itself_on && in_force.leader_on;
}

void Model::note_program(const std::string& keeps, InForce& in_force) const {
  if (event_ != 0) return;
  in_force.has_program = !keeps.empty();
  if (is_traced(attr())) in_force.filtered_out = keeps == "none";
}

void Model::note_refusal(const Mark& mark, const Step& step) {
  // A PMU has a least period, and a frequency a limit. Nothing else here may be refused.
  const bool permitted = std::holds_alternative<op::SetPeriod>(mark.operation) &&
                         (kind_of(attr()) == Kind::kHardware || !has_fixed_period());
  const std::string text = fmt::format("the kernel refuses step {} ({}): {}", step.index + 1,
                                       step.name, errno_text(mark.error));
  if (!refusal_ || refusal_->permitted) refusal_ = {text, permitted};
}

void Model::apply(const Mark& mark, Step& step) {
  InForce& in_force = step.in_force;
  const size_t leader = run_.events[event_].leader;
  std::visit(
      Overloads{
          [&](const op::Work& work) {
            const WorkloadType* type = find_workload(work.workload.name);
            step.delegates = type != nullptr && type->delegates;
            has_lasting_child_ = has_lasting_child_ || work.workload["outlives"] != 0;
            for (const Workload& each : work.workload.inner)
              has_unnamed_tasks_ = has_unnamed_tasks_ || starts_tasks(each);
          },
          [&](const op::Exec&) {
            const bool before = in_force.enabled;
            // An exec acts on the task's own events, and not on a CPU's.
            if (!run_.system_wide)
              toggle(event_, false, enabled_after_exec(attr(), in_force.itself_on), in_force);
            step.toggled_by_exec = in_force.enabled != before;
            step.execs = has_unnamed_tasks_ = true;
            step.killed_by_overflow = mark.result != 0;
          },
          [&](op::Enable) { toggle(leader, false, true, in_force); },
          [&](op::Disable) { toggle(leader, false, false, in_force); },
          [&](op::Toggle call) { toggle(call.event, call.group != 0, call.on, in_force); },
          [&](op::ToggleOwned call) {
            toggle(event_, true, call.on, in_force);
            in_force.reference_on = call.on;
          },
          [&](op::Reset call) { step.resets = reaches(call.event, call.group != 0, event_); },
          [&](op::Refresh call) {
            if (leader == 0) in_force.overflows_left += call.overflows;
            toggle(0, false, true, in_force);
          },
          [&](const op::SetFilter& set) { in_force.filtered_out = event_ == 0 && set.passes == 0; },
          [&](op::PauseOutput pause) { in_force.paused = pause.paused; },
          [&](op::SetOutput output) {
            if (output.event == event_) in_force.detached = !output.attached;
          },
          [&](op::MoveBreakpoint move) {
            if (event_ == 0) in_force.watched = move.address;
            toggle(0, false, true, in_force);
          },
          [&](const op::JoinCgroup& join) { in_force.outside_cgroup = join.place == "outside"; },
          [&](op::Replug) {
            in_force.replugged = static_cast<uint32_t>(mark.result);
            in_force.cpu.reset();
          },
          [&](op::ReadPage) { step.page = mark.page ? &*mark.page : nullptr; },
          [&](op::Exit) {
            step.exit = {(mark.result & op::Exit::kHungUpBefore) != 0,
                         (mark.result & op::Exit::kHungUpAfter) != 0,
                         has_lasting_child_ && follows(false)};
          },
          [&](const op::Try& call) { step.attempt = attempt_of(call, mark, run_); },
          [&](op::SetPeriod change) {
            if (event_ != 0) return;
            in_force.period = change.period;
            ++in_force.period_changes;
          },
          [&](op::Migrate) {
            in_force.cpu = static_cast<uint32_t>(mark.result);
            step.migrates = true;
          },
          [&](op::Drain) { step.drains = true; },
          [&](op::Poll) { step.woke = mark.result != 0; },
          [&](op::SetOpen call) {
            // The members of a leader that is closed go on, each as a group of its own.
            if (call.event == event_) in_force.enabled = in_force.itself_on = call.open;
          },
          [&](const op::AttachBpf& attach) { note_program(attach.keeps, in_force); },
          [&](op::DetachBpf) { note_program("", in_force); },
          [&](op::Start) { step.start_faults = mark.result; },
          [](const op::OpenNeighbour&) {},
          [](op::CloseNeighbours) {},
          [](op::Read) {},
          [&](op::End) { signals_ = mark.result; }},
      mark.operation);
}

const AddressRange* Model::range_at(uint64_t time, uint64_t address) const {
  const Work* work = steps_.empty() ? nullptr : step_at(time).work;
  if (work == nullptr) return nullptr;
  const auto found = std::ranges::find_if(
      work->ranges, [&](const AddressRange& range) { return range.holds(address); });
  return found == work->ranges.end() ? nullptr : &*found;
}

bool Model::is_outside_code(const Origin& sample, uint64_t address) const {
  const auto holds_it = [&](const AddressRange& range) { return range.holds(address); };
  return !run_.code.empty() && !run_.system_wide && !step_at(sample.time).execs &&
         std::ranges::none_of(run_.code, holds_it);
}

const Step* Model::first_step_outside(Operations kinds) const {
  const bool takes_toggles = (kinds & operations<op::Disable>()).any();
  kinds |= operations<op::Start>();
  for (const Step& step : steps_) {
    if (!kinds[run_.marks[step.index].operation.index()] ||
        (step.toggled_by_exec && !takes_toggles))
      return &step;
  }
  return nullptr;
}

bool Model::runs(bool WorkloadType::* trait) const {
  return std::ranges::any_of(run_.marks, [&](const Mark& mark) {
    const WorkloadType* type = find_workload(name_of(mark.operation));
    return type != nullptr && type->*trait;
  });
}

bool Model::was_limited_before(const Step& step) const {
  return std::ranges::any_of(steps().first(step.index), [](const Step& each) {
    return each.work != nullptr && each.in_force.overflows_left > 0;
  });
}

bool Model::has_fixed_period() const {
  return attr().sample_period > 0 && !attr().has(abi::flag::kFreq);
}

uint64_t Model::longest_period() const {
  uint64_t longest = at_open_.period;
  for (const Step& step : steps_) longest = std::max(longest, step.in_force.period);
  return longest;
}

// A group is inherited as a whole, as its leader asks.
bool Model::follows_children() const {
  return run_.events[run_.events[event_].leader].attr.has(abi::flag::kInherit) || run_.system_wide;
}

bool Model::follows(bool thread) const {
  return follows_children() &&
         (thread || !run_.events[run_.events[event_].leader].attr.has(abi::flag::kInheritThread));
}

std::optional<uint32_t> Model::process_of(uint32_t tid) const {
  if (tid == run_.pid) return tid;
  const auto child = step_of_child_.find(tid);
  if (child == step_of_child_.end() || !steps_[child->second].delegates) return std::nullopt;
  return steps_[child->second].work->tasks_are_threads ? run_.pid : tid;
}

bool Model::writes_side_band() const {
  return attr().has(bits_with(kAttrBits, &AttrBit::adds_records));
}

std::optional<std::span<const uint32_t>> Model::cpus_of(uint32_t tid, uint64_t time) const {
  if (steps_.empty()) return std::nullopt;  // A recording has no workload, and 0 as its pid.
  // A child keeps the CPUs that its parent had at the fork.
  const auto child = step_of_child_.find(tid);
  if (tid != run_.pid && child == step_of_child_.end()) return std::nullopt;
  const Step& step = tid == run_.pid ? step_at(time) : steps_[child->second];
  if (step.migrates || !step.in_force.cpu) return run_.cpus;
  return std::span(&*step.in_force.cpu, 1);
}

bool Model::may_be_of_workload(const Origin& record) const {
  return cpus_of(record.tid, record.time) ||
         (has_unnamed_tasks_ && !counts_strangers() && record.tid != kReaped);
}

bool Model::has_reference() const {
  return run_.reference && (!run_.is_of_a_case() || count_the_same(attr(), run_.events[0].attr));
}

/// An inherited event is enabled on every CPU at once, and runs only where its task is.
uint64_t Model::time_off(const Reading& reading) const {
  size_t cpus = is_inherited() && run_.is_of_a_case() ? run_.events[event_].ids.size() : 1;
  // Beside perf, the only readings are those of a reference that follows its task.
  if (run_.perf) cpus = 1;
  const uint64_t enabled = reading.enabled / std::max<size_t>(cpus, 1);
  return enabled - std::min(enabled, reading.running);
}

std::vector<Reading> Model::readings_by_target(const Step* step) const {
  const auto& by_target = run_.marks[step != nullptr ? step->index : 0].readings_by_target;
  std::vector<Reading> readings(std::max<size_t>(by_target.size(), 1));
  for (size_t i = 0; step != nullptr && i < readings.size(); ++i)
    readings[i] = by_target.empty() ? step->reading : by_target[i][event_];
  return readings;
}

uint64_t Model::total(uint64_t Work::* field) const {
  uint64_t sum = 0;
  for (const Step& step : steps_) sum += step.is_sampled() ? step.work->*field : 0;
  return sum;
}

uint64_t Model::sampled_steps() const {
  return static_cast<uint64_t>(std::ranges::count_if(steps_, &Step::is_sampled));
}

}  // namespace pmucheck
