#include "live/executor/executor.h"

#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "base/clock.h"
#include "live/bpf/overflow_filter.h"
#include "live/executor/counters.h"
#include "live/executor/setting.h"
#include "live/executor/worker.h"
#include "live/tries/attempt.h"
#include "scenario/running.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/repeat.h"

namespace pmucheck {
namespace {

void require_done(int error, const char* action) {
  if (error != 0) throw HarnessError(fmt::format("cannot {}: {}", action, errno_text(error)));
}

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

/// Only a tick renews an event's budget of samples, and a nohz_full CPU stops its tick unless some
/// event has a frequency. So one is held open, which is never enabled.
Fd keep_the_tick(const Scenario& scenario, const Host& host) {
  const std::vector<uint32_t>& cpus = scenario.cpus();
  if (std::ranges::find_first_of(cpus, host.tickless_cpus()) == cpus.end()) return {};
  using namespace abi::flag;
  return try_open({.type = abi::type::kSoftware,
                   .config = abi::software::kDummy,
                   .sample_period = 1,
                   .flags = kDisabled | kFreq | kExcludeKernel},
                  {});
}

/// One run, from the start of the worker to the last record.
class Executor {
 public:
  Executor(const Scenario& scenario, const Host& host, uint64_t deadline)
      : draft_(scenario.draft()),
        host_(host),

        meanwhile_{deadline, fmt::format("{} s", draft_.timeout)},
        cgroup_(cgroup_for(draft_)),
        worker_(draft_.workloads(), meanwhile_,
                draft_.self_monitoring ? Worker::Kind::kSelf : Worker::Kind::kChild),
        clock_(scenario.events()[0].attr, host),
        tick_keeper_(keep_the_tick(scenario, host)),
        trace_{scenario.outline()} {
    confine_to(worker_.pid(), scenario.cpus());
    if (cgroup_) cgroup_->move(worker_.pid(), "inside");
    targets_ = targets_of(scenario, worker_.pid(), cgroup_);
    const Event& first = scenario.events()[0];
    counters_.emplace(scenario.events(), targets_, host,
                      draft_.read_format || draft_.raw_attr.contains("read_format"),
                      [&](size_t event) { return draft_.opens_late(event); });
    if (draft_.reference) reference_.emplace(reference_for(scenario), targets_, host);
    if (draft_.rivals > 0) {
      std::vector<Event> rivals = counting_copies(first, draft_.rivals);
      for (Event& rival : rivals) rival.attr.flags |= draft_.pinned_rivals ? abi::flag::kPinned : 0;
      rivals_.emplace(rivals, targets_, host);
    }
    if (first.attr.sample_period > 0)
      rings_ = counters_->map_rings(draft_.ring_bytes(), draft_.overwrites);
    trace_.rings.resize(rings_.size());

    Run& run = trace_.run;
    run.events = counters_->events();
    run.pid = static_cast<uint32_t>(worker_.pid());
    note_machine(host, run);
    run.ring_bytes = rings_.empty() ? 0 : rings_[0].size();
    if (rivals_) {
      const auto interval =
          kernel_number(host.pmu_folder(first.pmu) / "perf_event_mux_interval_ms");
      run.rotation = std::max(run.tick, interval.value_or(0) * 1'000'000);
    }
    if (draft_.has<op::AttachBpf>())
      filter_.emplace(first.attr, run.system_wide || is_traced(first.attr) ? run.pid : 0);
  }

  Trace run() {
    Run& run = trace_.run;
    const StealMeter steal(host_, run.cpus);
    start();
    auto unread = run.marks.begin();
    for (auto mark = run.marks.begin(); mark != run.marks.end(); ++mark) {
      mark->begin = clock_.now();
      std::visit([&](const auto& operation) { perform(operation, *mark); }, mark->operation);
      mark->end = clock_.now();
      if (ends_with_a_stop(run, static_cast<size_t>(mark - run.marks.begin()))) continue;
      read_into({unread, mark + 1});
      unread = mark + 1;
    }
    if (kind_of(run.events[0].attr) == Kind::kClock) {
      visit_each_cpu();
      run.stolen_at_most = steal.at_most(run.marks.back().end - run.started);
    }
    run.reference = run.marks.back().reference;
    if (rivals_) run.rival_readings = added_up(rivals_->read(true));
    run.max_sample_rate_after = host_.max_sample_rate();
    run.handler_time = host_.handler_time();
    return std::move(trace_);
  }

 private:
  void read_into(std::span<Mark> marks) {
    const auto by_target = counters_->read();
    const auto reference =
        reference_ ? std::optional(added_up(reference_->read())[0]) : std::nullopt;
    const std::vector<Reading> readings = added_up(by_target);
    uint64_t fullest = 0;
    for (Ring& ring : rings_) fullest = std::max(fullest, ring.take_peak());
    for (Mark& mark : marks) {
      mark.readings = readings;
      mark.reference = reference;
      mark.fullest_ring = fullest;
      if (filter_) mark.bpf = filter_->counts();
      if (by_target.size() > 1) mark.readings_by_target = by_target;
    }
  }

  /// An idle CPU books what was stolen from it only when it leaves idle.
  void visit_each_cpu() const {
    if (draft_.scope < Scope::kSystem) return;
    const std::vector<uint32_t> own = allowed_cpus();
    for (const uint32_t cpu : trace_.run.cpus) confine_to(0, {cpu});
    confine_to(0, own);
  }

  void start() {
    worker_.rehearse();
    note_code(trace_.run);
    const bool rearms = draft_.signal == Signal::kRearm;
    if (draft_.signal != Signal::kNone) worker_.count_signals(rearms ? counters_->first_fd() : -1);
    if (rearms || draft_.signal == Signal::kOverflow) {
      for (const int fd : counters_->first_fds()) {
        if (!route_overflows(fd, worker_.pid())) throw_errno("route overflow signals");
      }
    }
    if (draft_.drains && !draft_.overwrites) {
      for (const Ring& ring : rings_) meanwhile_.fds.push_back(ring.fd());
      meanwhile_.on_readable = [this] { drain(); };
    }
    if (draft_.has<op::Poll>()) {
      for (const bool for_rdnorm : {false, true})
        watches_.emplace_back(counters_->first_fd(), for_rdnorm);
    }
    trace_.run.started = clock_.now();
    // The reference is on for all the time that the events are.
    if (rivals_) require_done(rivals_->enable(), "enable the rivals");
    if (reference_) require_done(reference_->enable(), "enable the reference");
    require_done(rearms ? counters_->control(0, PERF_EVENT_IOC_REFRESH, 1) : counters_->enable(),
                 "enable the events");
  }

  void perform(const op::Work& work, Mark& mark) {
    mark.work = worker_.run(work.workload);
    if (!draft_.self_monitoring || trace_.run.least_period == 0) return;
    // s390's sampling facility keeps the step's last samples until the event leaves the PMU, which
    // a neighbour in the counting facility does not make it do.
    const Operation& next = std::next(&mark)->operation;
    if (!stops_an_event(next) || std::holds_alternative<op::OpenNeighbour>(next)) short_sleep();
  }

  void perform(const op::Exec& exec, Mark& mark) {
    mark.work = worker_.run(exec.program);
    mark.result = worker_.was_killed_by_overflow() ? 1 : 0;
  }
  void perform(op::Enable /*enable*/, Mark& mark) { mark.error = counters_->enable(); }
  void perform(op::Disable /*disable*/, Mark& mark) {
    mark.error = counters_->disable();
    if (draft_.signal == Signal::kRearm) worker_.settled_signals();
  }
  void perform(op::SetPeriod change, Mark& mark) {
    mark.error = counters_->control(0, PERF_EVENT_IOC_PERIOD, address_of(&change.period));
  }
  void perform(op::Toggle toggle, Mark& mark) {
    mark.error = counters_->control(
        toggle.event, toggle.on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, toggle.group);
  }
  void perform(op::ToggleOwned toggle, Mark& mark) {
    const int option = toggle.on ? PR_TASK_PERF_EVENTS_ENABLE : PR_TASK_PERF_EVENTS_DISABLE;
    mark.error = prctl(option) == 0 ? 0 : errno;
  }
  void perform(op::Reset reset, Mark& mark) {
    mark.error = counters_->control(reset.event, PERF_EVENT_IOC_RESET, reset.group);
  }
  void perform(op::Refresh refresh, Mark& mark) {
    mark.error = counters_->control(0, PERF_EVENT_IOC_REFRESH, refresh.overflows);
  }
  void perform(const op::SetFilter& set, Mark& mark) {
    mark.error = counters_->control(0, PERF_EVENT_IOC_SET_FILTER, address_of(set.filter.c_str()));
  }
  void perform(op::PauseOutput pause, Mark& mark) {
    mark.error = counters_->control(0, PERF_EVENT_IOC_PAUSE_OUTPUT, pause.paused ? 1 : 0);
  }
  void perform(op::SetOutput output, Mark& mark) {
    mark.error = counters_->set_output(output.event, output.attached);
  }
  void perform(op::MoveBreakpoint move, Mark& mark) {
    Attr attr = counters_->events()[0].attr;
    attr.config1 = move.address;
    attr.flags &= ~abi::flag::kDisabled;
    std::string bytes = encode_attr(attr);
    mark.error = counters_->control(0, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, address_of(bytes.data()));
  }
  void perform(const op::JoinCgroup& join, Mark& /*mark*/) {
    cgroup_->move(worker_.pid(), join.place);
  }
  void perform(op::Replug /*replug*/, Mark& mark) {
    mark.result = trace_.run.cpus.back();
    replug_cpu(host_, trace_.run.cpus.back());
    confine_to(worker_.pid(), trace_.run.cpus);
  }
  void perform(op::ReadPage /*read*/, Mark& mark) {
    worker_.read_page(counters_->first_fd(), trace_.run.ring_bytes, mark);
  }
  void perform(op::Exit /*exit*/, Mark& mark) {
    const auto hung_up = [&] {
      pollfd watched{counters_->first_fd(), POLLIN, 0};
      return poll(&watched, 1, 0) > 0 && (watched.revents & POLLHUP) != 0;
    };
    if (hung_up()) mark.result |= op::Exit::kHungUpBefore;
    worker_.exit();
    if (hung_up()) mark.result |= op::Exit::kHungUpAfter;
  }
  void perform(const op::Try& /*written*/, Mark& mark) {
    auto& call = std::get<op::Try>(mark.operation);
    const Event& first = counters_->events()[0];
    fit_frequency(call, first.attr, host_.max_sample_rate());
    Target target = targets_[0];
    if (call.with.contains("last_cpu")) target.cpu = static_cast<int>(trace_.run.cpus.back());
    attempt(call, first, target, counters_->first_fd(), host_, mark);
    excuse_by_rate_limit(call, first.attr, host_.max_sample_rate(), mark);
  }
  void perform(const op::OpenNeighbour& /*written*/, Mark& mark) {
    auto& call = std::get<op::OpenNeighbour>(mark.operation);
    Event neighbour = counters_->events()[0];
    fit_frequency(call.with, neighbour.attr, host_.max_sample_rate());
    neighbour.attr.flags &= ~abi::flag::kDisabled;
    apply_settings(neighbour.attr, call.with);
    for (const Target target : call.on_task != 0 ? std::vector{Target{worker_.pid()}} : targets_)
      neighbours_.push_back(open_event(neighbour, target, -1, host_));
  }

  void perform(op::CloseNeighbours /*close*/, Mark& /*mark*/) { neighbours_.clear(); }

  void perform(op::SetOpen call, Mark& /*mark*/) {
    counters_->set_open(call.event, call.open);
    trace_.run.events = counters_->events();
  }

  void perform(const op::AttachBpf& attach, Mark& mark) {
    mark.error = filter_->attach(attach, counters_->first_fds());
  }
  void perform(op::DetachBpf /*detach*/, Mark& /*mark*/) { filter_->detach(); }
  void perform(op::Start /*start*/, Mark& /*mark*/) {}

  void perform(op::Drain /*drain*/, Mark& /*mark*/) { drain(); }
  void perform(op::Read /*read*/, Mark& /*mark*/) {}

  void perform(op::Migrate /*migrate*/, Mark& mark) {
    mark.result = migrations_.next(worker_.pid(), trace_.run.cpus);
  }

  void perform(op::Poll request, Mark& mark) {
    // A wake-up goes through irq_work, which can wait for the next tick. That is two ticks from now
    // at most, and poll's timer can be a tick early.
    const auto patience = static_cast<int>(3 * trace_.run.tick / 1'000'000) + 1;
    mark.result = watches_.at(request.for_rdnorm ? 1 : 0).woke(patience) ? 1 : 0;
  }

  void perform(op::End /*end*/, Mark& mark) {
    mark.error = counters_->disable();
    if (reference_) require_done(reference_->disable(), "disable the reference");

    if (draft_.signal != Signal::kNone) mark.result = worker_.settled_signals();
    drain();
  }

  void drain() {
    constexpr size_t kMostBytes = 1 << 30;
    size_t bytes = 0;
    for (size_t i = 0; i < rings_.size(); ++i) {
      if (draft_.overwrites) {
        rings_[i].snapshot(counters_->events()[0].attr.has(abi::flag::kWriteBackward),
                           trace_.rings[i]);
      } else {
        rings_[i].drain(trace_.rings[i]);
      }
      bytes += trace_.rings[i].size();
    }
    if (bytes > kMostBytes) {
      throw HarnessError(
          "the run wrote over 1 GiB of records; use a longer period or a shorter workload");
    }
  }

  const Draft& draft_;
  const Host& host_;

  Worker::Meanwhile meanwhile_;
  std::optional<Cgroup> cgroup_;
  Worker worker_;
  SampleClock clock_;
  Fd tick_keeper_;
  std::vector<Target> targets_;
  std::optional<Counters> counters_;
  std::optional<Counters> reference_;
  std::optional<Counters> rivals_;
  std::optional<OverflowFilter> filter_;
  std::vector<Fd> neighbours_;
  std::vector<Ring> rings_;
  std::vector<WakeupWatch> watches_;
  Migrations migrations_;
  Trace trace_;
};

}  // namespace

std::vector<Event> counting_copies(Event event, uint64_t count) {
  using namespace abi::flag;
  const Attr& from = event.attr;
  event.attr = {.type = from.type,
                .config = from.config,
                .flags = from.flags & (kInherit | kExcludeUser | kExcludeKernel | kExcludeHv |
                                       kExcludeIdle | kExcludeHost | kExcludeGuest),
                .bp_type = from.bp_type,
                .config1 = from.config1,
                .config2 = from.config2,
                .config3 = from.config3,
                .probe = from.probe};
  std::vector<Event> copies(count, event);
  for (size_t i = 0; i < count; ++i) copies[i].leader = i;
  return copies;
}

Trace execute(const Scenario& scenario, const Host& host, uint64_t deadline) {
  return Executor(scenario, host, deadline).run();
}

void try_opening(const Scenario& scenario, const Host& host) {
  const Target target = scenario.draft().scope >= Scope::kSystem
                            ? Target{-1, static_cast<int>(scenario.cpus().at(0))}
                            : Target{};
  const Counters opened(scenario.events(), {target}, host);
  if (scenario.draft().reference) const Counters reference(reference_for(scenario), {target}, host);
}

}  // namespace pmucheck
