#include "scenario/scenario.h"

#include <ctime>
#include <set>

#include "portable/workloads/cpu.h"

namespace pmucheck {
namespace {

constexpr uint32_t kStackDumpBytes = 512;

void configure_events(std::vector<Event>& events, const Draft& draft) {
  using namespace abi::flag;
  namespace field = abi::sample;
  const uint64_t period = std::max(draft.period, draft.frequency);
  for (size_t i = 0; i < events.size(); ++i) {
    Attr& attr = events[i].attr;
    attr.flags |= kSampleIdAll | kUseClockid | (draft.scope == Scope::kInherit ? kInherit : 0);
    attr.clockid = CLOCK_MONOTONIC;
    attr.read_format = draft.read_format.value_or(abi::format::kGroup);
    attr.sample_type |= field::kIdentifier | field::kIp | field::kTid | field::kTime | field::kCpu;
    // Only with a frequency: beside a fixed period it makes software events sample every time.
    if (draft.frequency > 0) attr.sample_type |= field::kPeriod;
    const bool read_by_leader =
        events[i].leader != i && events[events[i].leader].attr.samples(field::kRead);
    if (read_by_leader || period == 0) continue;
    attr.sample_period = period;
    attr.flags |= draft.frequency > 0 ? kFreq : 0;
    attr.sample_type |= draft.sample_fields | (draft.branch_filter != 0 ? field::kBranchStack : 0);
    attr.branch_sample_type = draft.branch_filter;
    attr.sample_regs_user = attr.samples(field::kRegsUser) ? NOTED_REGISTERS : 0;
    attr.sample_regs_intr = attr.samples(field::kRegsIntr) ? NOTED_REGISTERS : 0;
    attr.sample_stack_user = attr.samples(field::kStackUser) ? kStackDumpBytes : 0;
    // Skid can put kernel frames in a user-mode event's chain, so newer kernels ask for privilege.
    if (attr.has(kExcludeKernel) && attr.samples(field::kCallchain))
      attr.flags |= kExcludeCallchainKernel;
  }
  Attr& first = events.at(0).attr;
  first.flags |= draft.flags;
  if (first.has(kContextSwitch)) first.flags |= kComm;
  if (draft.has<op::Exec>()) first.flags |= kMmap | kComm;
  if (draft.watermark > 0) first.flags |= kWatermark;
  first.wakeup = std::max(draft.watermark, draft.wakeup_events);
  if (draft.signal == Signal::kSigtrap) {
    first.flags |= kSigtrap | kRemoveOnExec;
    first.sig_data = kTrapData;
  }
  apply_settings(first, draft.raw_attr);
  // Events that share a group or a ring must have one clock.
  for (Event& event : events) {
    event.attr.flags = (event.attr.flags & ~kUseClockid) | (first.flags & kUseClockid);
    event.attr.clockid = first.clockid;
  }
}

bool share_a_source(const Attr& one, const Attr& other) {
  constexpr uint64_t kLongestWatch = 8;  // bytes
  const auto [low, high] = std::minmax(one.config1, other.config1);
  return one.type == other.type && (one.config == other.config || !one.probe.empty()) &&
         one.probe == other.probe &&
         (one.type != abi::type::kBreakpoint || high - low < kLongestWatch);
}

/// Two things are known to hang or corrupt released kernels.
void refuse_hazards(const Draft& draft, const std::vector<Event>& events) {
  bool refreshes_a_clock = (draft.signal == Signal::kRearm || draft.has<op::Refresh>()) &&
                           kind_of(events[0].attr) == Kind::kClock;
  for (const Operation& operation : draft.operations) {
    const auto* attempt = std::get_if<op::Try>(&operation);
    if (attempt == nullptr || attempt->call != "refresh") continue;
    Attr copy = events[0].attr;
    apply_settings(copy, attempt->with);
    refreshes_a_clock = refreshes_a_clock || kind_of(copy) == Kind::kClock;
  }
  if (refreshes_a_clock) {
    throw InputError(
        "IOC_REFRESH on a clock hangs some kernels; use 'signal: overflow', or another event");
  }
  for (size_t i = 0; i < events.size(); ++i) {
    const Attr& one = events[i].attr;
    if (kind_of(one) == Kind::kHardware || one.sample_period == 0) continue;
    for (size_t j = 0; j < i; ++j) {
      // A breakpoint that is moved can come to lie on another.
      const bool may_meet =
          draft.has<op::MoveBreakpoint>() && one.type == abi::type::kBreakpoint && j == 0;
      if (events[j].attr.sample_period == 0 || !(may_meet || share_a_source(one, events[j].attr)))
        continue;
      throw InputError(
          fmt::format("two sampling events on {0} can corrupt the kernel's ring; let the leader "
                      "alone sample, as in '{{{0},{0}}}:S'",
                      split(events[i].name, ':')[0]));
    }
  }
}

/// Throws InputError unless events are opened and closed as the model can follow.
void require_plain_lives(const Draft& draft, const std::vector<Event>& events) {
  const auto need = [](bool met, const char* what) {
    if (!met) throw InputError(fmt::format("the step open-event or close-event needs {}", what));
  };
  const Attr& first = events[0].attr;
  need(first.sample_period == 0 && !first.has(abi::flag::kInherit) && !draft.on_each_cpu &&
           (first.read_format & abi::format::kGroup) == 0,
       "events that only count, once each, are not inherited, and have a 'read_format' without "
       "group");
  std::set<uint64_t> opened;
  std::set<uint64_t> closed;
  for (const Operation& operation : draft.operations) {
    need(operations<op::Work, op::Migrate, op::Read, op::SetOpen>()[operation.index()],
         "no other steps than workloads, migrate and read");
    const auto* call = std::get_if<op::SetOpen>(&operation);
    if (call == nullptr) continue;
    need(call->event < events.size(), "the number of one of the events, from 0");
    const bool is_waiting = draft.opens_late(call->event) && !opened.contains(call->event);
    need(!closed.contains(call->event) && is_waiting == call->open,
         "each event to be opened at most once, and closed at most once after that");
    const auto is_led = [&](const Event& event) {
      return event.leader == call->event && &event != &events[call->event];
    };
    need(!call->open || (call->event > 0 && std::ranges::none_of(events, is_led)),
         "the first event and each leader of a group to be open from the start");
    (call->open ? opened : closed).insert(call->event);
  }
}

/// Throws InputError for an operation that these events do not have.
void require_applicable(const Draft& draft, const std::vector<Event>& events) {
  const Attr& first = events.at(0).attr;
  const bool samples = first.sample_period > 0;
  const bool one_task = draft.scope == Scope::kTask && !first.has(abi::flag::kInherit);
  if (draft.overwrites && !samples)
    throw InputError("'overwrite' needs a 'period' or a 'frequency'");
  const bool is_hardware = kind_of(first) == Kind::kHardware;
  if (draft.self_monitoring && !is_hardware)
    throw InputError(
        "'self_monitoring' needs a hardware event, since the runner causes software events of its "
        "own");
  if (draft.has<op::SetOpen>()) require_plain_lives(draft, events);
  // See docs/results/findings.md, "Inherited probes".
  for (const Event& event : events) {
    if (!event.attr.probe.empty() && events[event.leader].attr.has(abi::flag::kInherit))
      throw InputError("an inherited probe makes each fork of its task fail; use another 'scope'");
  }
  size_t filters = 0;
  for (const Operation& operation : draft.operations) {
    const auto need = [&](bool met, const char* what) {
      if (!met) throw InputError(fmt::format("the step {} needs {}", name_of(operation), what));
    };
    const auto need_event = [&](uint64_t event) {
      need(event < events.size(), "the number of one of the events, from 0");
    };
    std::visit(
        Overloads{
            [&](op::Toggle toggle) { need_event(toggle.event); },
            [&](op::Reset reset) { need_event(reset.event); },
            [&](op::Refresh) { need(samples && one_task, "a sampling event on one task"); },
            [&](const op::SetFilter&) {
              need(first.type == abi::type::kTracepoint && ++filters == 1 && !draft.on_each_cpu,
                   "a tracepoint that has no filter yet");
            },
            [&](op::PauseOutput) { need(samples, "a sampling event"); },
            [&](op::SetOutput output) {
              need_event(output.event);
              need(samples && events[output.event].attr.sample_period > 0,
                   "a second sampling event");
            },
            [&](op::MoveBreakpoint) { need(first.type == abi::type::kBreakpoint, "a breakpoint"); },
            [&](op::ReadPage) { need(one_task, "an event on one task"); },
            [&](const op::OpenNeighbour& neighbour) {
              // Two sampling events on one software source are a hazard.
              Attr copy = first;
              apply_settings(copy, neighbour.with);
              need(kind_of(copy) == Kind::kHardware || copy.sample_period == 0,
                   "a hardware event, or 'sample_period: 0'");
            },
            [&](const op::AttachBpf& attach) {
              need(samples && events.size() == 1, "one event, which samples");
              need(!is_traced(first) || (one_task && attach.keeps != "half"),
                   "one task, and 'keeps' all or none, on a tracepoint or a probe");
              need(draft.scope < Scope::kSystem ||
                       std::ranges::none_of(draft.workloads(), starts_tasks),
                   "workloads of one task on whole CPUs");
            },
            [](const auto& /*any_event_has_it*/) {}},
        operation);
  }
}

}  // namespace

Scenario::Scenario(Draft draft, std::vector<Event> sources, std::vector<uint32_t> cpus)
    : draft_(std::move(draft)), events_(std::move(sources)), cpus_(std::move(cpus)) {
  require_consistent(draft_);
  configure_events(events_, draft_);
  if (!draft_.may_hang) refuse_hazards(draft_, events_);
  require_applicable(draft_, events_);
  // Each instance keeps a remainder of its own, so on many CPUs the allowance would swallow all.
  constexpr size_t kMostRings = 4;
  if (draft_.scope != Scope::kTask && cpus_.size() > kMostRings) cpus_.resize(kMostRings);
}

Run Scenario::outline() const {
  Run run{.events = events_,
          .cpus = cpus_,
          .system_wide = draft_.scope >= Scope::kSystem,
          .in_cgroup = draft_.scope == Scope::kCgroup,
          .self_monitoring = draft_.self_monitoring,
          .overwrites = draft_.overwrites,
          .has_own_read_format = draft_.read_format.has_value(),
          .drains = draft_.drains,
          .signal = draft_.signal,
          .expects_throttling = draft_.expects_throttling,
          .rivals = draft_.rivals,
          .pinned_rivals = draft_.pinned_rivals};
  if (draft_.reference) run.reference.emplace();
  if (const auto& use = draft_.perf) {
    run.perf = {.command = perf_words(draft_), .asked = events_, .defaults = use->defaults};
    if (needs_control(draft_)) run.perf->command.emplace_back("--control");
    for (const std::string& line : use->read) run.perf->outputs.push_back({words_of(line)});
  }
  for (size_t round = 0; round < (draft_.on_each_cpu ? cpus_.size() : 1); ++round) {
    if (draft_.on_each_cpu) run.marks.push_back({op::Migrate{}});
    for (const Operation& operation : draft_.operations) run.marks.push_back({operation});
  }
  run.marks.push_back({op::End{}});
  return run;
}

}  // namespace pmucheck
