// The second executor: perf opens the events, and the runner gives the worker its steps.

#include "live/executor/executor.h"

#include <fcntl.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "live/executor/counters.h"
#include "live/executor/setting.h"
#include "live/perf/results.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/self.h"

namespace pmucheck {
namespace {

/// perf's own clock stamps its records, unless it is told otherwise.
Attr clock_of(const PerfUse& use) {
  if (!use.has_option("--clockid=monotonic")) return {};
  return {.flags = abi::flag::kUseClockid, .clockid = CLOCK_MONOTONIC};
}

std::vector<uint32_t> online_cpus(const Host& host) {
  return parse_cpu_list(kernel_text(host.root() / "sys/devices/system/cpu/online"));
}

class PerfExecutor {
 public:
  PerfExecutor(const PerfTool& tool, const Scenario& scenario, const Host& host, uint64_t deadline)
      : tool_(tool),
        scenario_(scenario),
        draft_(scenario.draft()),
        use_(draft_.perf.value_or(PerfUse{})),
        host_(host),
        meanwhile_{deadline + kSecond, fmt::format("{} s", draft_.timeout)},
        deadline_(deadline),
        cgroup_(cgroup_for(draft_)),
        clock_(clock_of(use_), host),
        trace_{scenario.outline()},
        run_(trace_.run),
        session_(run_.perf.emplace(PerfSession{.asked = scenario.events()})) {
    session_.defaults = use_.defaults;
    session_.starts_workload = use_.target == PerfUse::Target::kCommand && !run_.system_wide;
    session_.repeats = use_.repeats ? draft_.operations.size() : 1;
    if (use_.target == PerfUse::Target::kCpu) session_.cpu = run_.cpus.back();
    if (!session_.starts_workload)
      running_.emplace(draft_.workloads(), meanwhile_, Worker::Kind::kChild);
    if (use_.until == PerfUse::Until::kCommand)
      command_.emplace(draft_.workloads(), meanwhile_, Worker::Kind::kCommand);
    note_machine(host, run_);
    constexpr uint64_t kPerfsUsualRing = 512 << 10;
    if (draft_.samples())
      run_.ring_bytes = draft_.ring_pages ? draft_.ring_bytes() : kPerfsUsualRing;
    // perf is told of a first disable or filter on its command line, so those come before its
    // start.
    const bool is_option = operations<op::Disable, op::SetFilter>()[draft_.operations[0].index()];
    run_.marks.insert(run_.marks.begin() + (is_option ? 1 : 0), {op::Start{}});
  }

  Trace run() {
    try {
      try {
        take_steps();
      } catch (const Worker::StarterEnded&) {
        perf_->fail_early("run its command to the end");
      }
      collect();
    } catch (const PerfFailed& failure) {
      require_room_for_rings();
      session_.failure = failure.what();
    }
    return std::move(trace_);
  }

 private:
  Worker& worker() { return running_ ? *running_ : *command_; }

  void take_steps() {
    const StealMeter steal(host_, run_.cpus);
    if (running_) prepare_running_tasks();
    run_.started = clock_.now();
    for (Mark& mark : run_.marks) {
      mark.begin = clock_.now();
      std::visit([&](const auto& operation) { perform(operation, mark); }, mark.operation);
      mark.end = clock_.now();
      if (reference_) mark.reference = added_up(reference_->read())[0];
    }
    session_.lifetime = run_.marks.back().end - run_.started;
    run_.stolen_at_most = steal.at_most(session_.lifetime);
    run_.reference = run_.marks.back().reference;
    run_.max_sample_rate_after = host_.max_sample_rate();
    run_.handler_time = host_.handler_time();
  }

  /// Whether -t names a thread that stays, in place of the worker's first.
  [[nodiscard]] bool watches_a_thread() const {
    return use_.target == PerfUse::Target::kTid && draft_.scope == Scope::kInherit;
  }

  /// The reference comes first, so that the tasks that stay inherit it.
  void prepare_running_tasks() {
    running_->rehearse();
    meet_worker();
    for (const Workload& workload : draft_.workloads()) {
      if (workload.name != "resident" ||
          (use_.target != PerfUse::Target::kPid && !watches_a_thread()))
        continue;
      const Work work = running_->run(workload);
      if (watches_a_thread()) tasks_ = {std::to_string(work.tasks.at(0))};
      if (!work.tasks_are_threads && !contains(tasks_, std::to_string(work.tasks.at(0))))
        tasks_.push_back(std::to_string(work.tasks[0]));
    }
  }

  void meet_worker() {
    const pid_t pid = worker().pid();
    run_.pid = static_cast<uint32_t>(pid);
    tasks_ = {std::to_string(pid)};
    confine_to(pid, run_.cpus);
    if (cgroup_) cgroup_->move(pid, "inside");
    if (run_.code.empty()) note_code(run_);
    if (!draft_.reference && !run_.overwrites && (draft_.samples() || session_.starts_workload))
      return;
    // It is on for at least as long as the events of a perf that attaches.
    const std::vector<Target> targets =
        run_.system_wide
            ? on_each_of(online_cpus(host_), cgroup_ ? cgroup_->fd() : -1, cgroup_.has_value())
            : std::vector<Target>{{pid, -1}};
    std::vector<Target> countable;
    const Pmu* pmu = host_.find_pmu(scenario_.events()[0].pmu);
    std::ranges::copy_if(targets, std::back_inserter(countable), [&](const Target& target) {
      return target.cpu < 0 || pmu == nullptr || pmu->cpus.empty() ||
             std::ranges::count(pmu->cpus, target.cpu) > 0;
    });
    if (reference_.emplace(reference_for(scenario_), countable, host_).enable() != 0)
      throw_errno("enable the reference");
  }

  [[nodiscard]] Strings command_line() const {
    Strings words =
        concatenated({tool_.path().string()},
                     perf_words(draft_, {join(tasks_, ","), std::to_string(run_.cpus.back()),
                                         cgroup_ ? cgroup_->name() : ""}));
    const auto add_if = [&](bool wanted, const Strings& more) {
      if (wanted) words.insert(words.end(), more.begin(), more.end());
    };
    // The thread that listens for BPF programs takes a second to stop.
    add_if(draft_.samples() && !use_.defaults, {"--no-bpf-event"});
    // perf finds the times of its first and last sample in its pass over the build ids.
    add_if(draft_.samples() && !use_.defaults && !use_.has_option("--timestamp-boundary"),
           {"--no-buildid-cache"});
    add_if(watches_a_thread(), {"--inherit"});
    // Newer kernels refuse an ordinary user a call chain that could have kernel frames.
    add_if(!may_monitor() && scenario_.events()[0].attr.has(abi::flag::kExcludeKernel) &&
               scenario_.events()[0].attr.samples(abi::sample::kCallchain),
           {"--user-callchains"});
    // Each sample is put into its step by its time, which --per-thread leaves out.
    add_if(draft_.samples() && contains(words, "--per-thread"), {"-T"});
    add_if(draft_.samples() || !use_.read.empty(), {"-o", use_.pipe ? "-" : kPerfFile});
    add_if(needs_control(draft_),
           {"--control", fmt::format("fd:{},{}", control_.first.get(), acks_.second.get())});
    if (command_) add_if(true, concatenated({"--"}, command_->command_line()));
    return words;
  }

  void perform(op::Start /*start*/, Mark& mark) {
    session_.command = command_line();
    std::vector<int> passed = command_ ? command_->passed_fds() : std::vector<int>();
    passed.insert(passed.end(), {control_.first.get(), acks_.second.get()});
    fcntl(acks_.first.get(), F_SETFL, O_NONBLOCK);
    launched_ = now();
    perf_.emplace(PerfProcess::Launch{session_.command, deadline_, passed}, home_);
    meanwhile_.fds = perf_->output_fds();
    meanwhile_.on_readable = [this] { perf_->pump(); };
    // perf enables its events before it starts its command, and before it listens to --control.
    if (command_) {
      const uint64_t faults = command_->await_start(perf_->ended_fd());
      if (session_.starts_workload) mark.result = faults;
    } else {
      tell("ping");
    }
    if (session_.starts_workload) meet_worker();
    if (!draft_.drains) stop_perf();
  }

  void perform(const op::Work& work, Mark& mark) {
    if (use_.repeats && has_worked_) {
      command_->exit();
      command_->await_start(perf_->ended_fd());
      meet_worker();
    }
    mark.work = worker().run(work.workload);
    has_worked_ = true;
  }

  void perform(op::Disable /*disable*/, Mark& /*mark*/) {
    if (perf_) tell("disable");
  }

  void perform(op::Enable /*enable*/, Mark& /*mark*/) {
    if (use_.delay == 0) return tell("enable");
    const uint64_t delay_began = std::max(launched_, perf_->last_seen_without("Events disabled"));
    if (now() > delay_began + (use_.delay * 1'000'000)) {
      throw Unavailable("perf's delay may have run out before the steps that it was to leave out",
                        "use a longer 'delay', or a quieter machine");
    }
    perf_->wait_until([&] { return perf_->errors().find("Events enabled") != std::string::npos; },
                      "enable its events");
  }

  void perform(op::Migrate /*migrate*/, Mark& mark) {
    mark.result = migrations_.next(worker().pid(), run_.cpus);
  }

  void perform(const op::JoinCgroup& join, Mark& /*mark*/) {
    cgroup_->move(worker().pid(), join.place);
  }

  void perform(op::Drain /*drain*/, Mark& /*mark*/) {
    kill(perf_->pid(), SIGCONT);
    if (use_.has_option("--switch-output=signal")) {
      const size_t said = perf_->errors().size();
      kill(perf_->pid(), SIGUSR2);
      perf_->wait_until([&] { return perf_->errors().find("Dump ", said) != std::string::npos; },
                        "switch its output");
      // Each file is named by the hundredth of a second.
      usleep(20'000);
    }
    // Between two commands perf reads all of its rings, and finishes the start of a new file.
    tell("ping");
    tell("ping");
    if (!draft_.drains) stop_perf();
  }

  void perform(op::End /*end*/, Mark& /*mark*/) {
    kill(perf_->pid(), SIGCONT);
    const bool interrupts = use_.until == PerfUse::Until::kInterrupt;
    if (interrupts) {
      kill(perf_->pid(), SIGINT);
    } else {
      (command_ ? *command_ : *running_).exit();
    }
    perf_->finish(interrupts ? SIGINT : 0);
  }

  /// what_perf_cannot_do() has refused the others that would need anything done.
  template <typename Other>
  void perform(const Other& /*operation*/, Mark& /*mark*/) {}

  void tell(const std::string& order) {
    write_all(control_.second.get(), order + "\n", "to perf");
    std::array<char, 16> ack{};
    perf_->wait_until([&] { return read(acks_.first.get(), ack.data(), ack.size()) > 0; },
                      "answer its --control", acks_.first.get());
  }

  void stop_perf() {
    kill(perf_->pid(), SIGSTOP);
    perf_->wait_until([&] { return task_status(static_cast<uint32_t>(perf_->pid())).state == 'T'; },
                      "be stopped");
  }

  void collect() {
    if (draft_.samples()) {
      if (use_.pipe) write_whole_file(home_.path() / kPerfFile, perf_->output());
      load_recordings(recordings_in(home_), trace_);
      note_recording();
      require_a_counter();
    } else {
      session_.outputs = {
          {{session_.command.begin() + 1, session_.command.end()}, perf_->errors()}};
    }
    read_back(tool_, use_, home_, deadline_, trace_);
  }

  void note_recording() {
    run_.recorded.by_perf_record = true;
    if (session_.cpu || cgroup_ || draft_.has<op::Disable>())
      run_.recorded.narrowed_by = "its steps";
    if (use_.read.empty()) return;
    note_symbols(trace_);
    utsname names{};
    uname(&names);
    session_.header = {{"os release", names.release},
                       {"arch", names.machine},
                       {"perf version", tool_.version()},
                       {"nrcpus online", std::to_string(online_cpus(host_).size())}};
  }

  /// A group can open and never run, as beside the NMI watchdog. perf's file does not show that.
  void require_a_counter() const {
    struct : Sink {
      void on_sample(const Sample& sample) override { has_any = has_any || sample.event == 0; }
      bool has_any = false;
    } samples;
    if (kind_of(run_.events[0].attr) != Kind::kHardware) return;
    trace_.replay(samples);
    if (samples.has_any) return;
    Draft direct = draft_;
    direct.perf.reset();
    const Run own = execute({direct, scenario_.events(), run_.cpus}, host_, deadline_).run;
    if (own.final_reading(0).value_or(Reading{}).running == 0)
      throw Unavailable("the PMU is busy: the event opened but was never given a counter",
                        kFreeThePmu);
  }

  /// perf maps a ring for each CPU, and fails where the runner's own rings would shrink.
  void require_room_for_rings() {
    if (!draft_.samples()) return;
    perf_.reset();
    using namespace abi::flag;
    const Event dummy{.name = "dummy",
                      .attr = {.type = abi::type::kSoftware,
                               .config = abi::software::kDummy,
                               .flags = kExcludeKernel}};
    const Counters events({dummy}, on_each_of(online_cpus(host_), 0), host_);
    if (events.map_rings(run_.ring_bytes, false).at(0).size() < run_.ring_bytes)
      throw_no_room_for_a_ring();
  }

  const PerfTool& tool_;
  const Scenario& scenario_;
  const Draft& draft_;
  const PerfUse use_;
  const Host& host_;
  Worker::Meanwhile meanwhile_;
  uint64_t deadline_;  // perf's, which comes before the worker's
  PerfHome home_;
  std::optional<Cgroup> cgroup_;
  SampleClock clock_;
  Trace trace_;
  Run& run_;
  PerfSession& session_;
  std::optional<Worker> running_;  // before perf starts
  std::optional<Worker> command_;  // Beside a running worker, it only keeps perf from ending.
  Strings tasks_;
  std::optional<Counters> reference_;
  std::pair<Fd, Fd> control_ = new_pipe();
  std::pair<Fd, Fd> acks_ = new_pipe();
  std::optional<PerfProcess> perf_;
  uint64_t launched_ = 0;
  Migrations migrations_;
  bool has_worked_ = false;
};

}  // namespace

Trace execute_with_perf(const PerfTool& tool, const Scenario& scenario, const Host& host,
                        uint64_t deadline) {
  return PerfExecutor(tool, scenario, host, deadline).run();
}

}  // namespace pmucheck
