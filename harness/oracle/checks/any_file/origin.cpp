#include "oracle/checks/any_file/common.h"
#include "oracle/checks/any_file/tasks.h"
#include "oracle/examine/examiner.h"

namespace pmucheck {
namespace {

class FileOrigin final : public LoopedCheck<FileOrigin> {
 public:
  explicit FileOrigin(const Subject& subject)
      : LoopedCheck(subject), run_(subject.run()), skew_(whole(subject.limits["clock_skew"])) {
    using namespace abi::flag;
    for (const Event& event : run_.events) {
      const Attr& attr = event.attr;
      const bool real = event.made_by.empty();
      // A tracepoint such as sched_wakeup is also given to the events of the task that it is about.
      events_.push_back({real && attr.samples(abi::sample::kCpu) && run_.recorded.cpus_present > 0,
                         real && attr.samples(abi::sample::kTid),
                         attr.type != abi::type::kTracepoint, kind_of(attr) == Kind::kHardware});
      tells_tasks_ = tells_tasks_ || (attr.has(kComm) && attr.has(kSampleIdAll) &&
                                      attr.samples(abi::sample::kTime));
      tells_code_ = tells_code_ || attr.has(kMmap);
      from_exec_ = from_exec_ || (attr.has(kComm) && attr.has(kEnableOnExec));
    }
  }

  void on_task(const Task& task) override { tasks_.add(task); }
  void on_comm(const Comm& comm) override {
    tasks_.add(comm);
    has_exec_ = has_exec_ || comm.execs;
  }
  void on_mmap(const Mmap& mapping) override { tasks_.add(mapping); }

  void on_sample(const Sample& sample) override {
    if (sample.event >= events_.size()) return;
    const Rules& rules = events_[sample.event];
    on_cpus_ += rules.cpu ? 1 : 0;
    if (rules.cpu && sample.cpu >= run_.recorded.cpus_present) [[unlikely]] {
      note_wrong_cpu(sample);
    }
    // The idle task and those outside the PID namespace are 0.
    if (!rules.task || sample.tid == 0 || sample.tid == kReaped) return;
    if (life_ == nullptr || sample.tid != tid_) {
      life_ = tasks_.life_of(tid_ = sample.tid);
      code_ = {};
      if (life_ == nullptr) return;
    }
    ++in_tasks_;
    skidding_ += rules.skids ? 1 : 0;
    life_->samples += rules.own_task ? 1 : 0;
    // A task goes on in the kernel after its EXIT record.
    if ((sample.misc & abi::misc::kModeMask) != abi::misc::kUser) return;
    if (sample.time > 0) {
      life_->first_in_user = std::min(life_->first_in_user, sample.time);
      life_->last_in_user = std::max(life_->last_in_user, sample.time);
      if (sample.time < life_->first_fork || sample.time > life_->last_exit - 1)
        ++life_->outside_life;
    }
    // An address in the kernel's half is for file-mode to judge.
    if (static_cast<int64_t>(sample.ip) <= 0) return;
    ++addresses_;
    if (!code_.holds(sample.ip)) look_up(sample);
  }

  Finding finish(const Seen& /*seen*/) override {
    const bool whole_history = !has_gaps(subject_.model) && tasks_.is_whole() && tells_tasks_;
    const bool judges_code = whole_history && tells_code_ && run_.recorded.by_perf_record;
    const Unmapped unmapped = count_unmapped(judges_code);
    const uint64_t lives = whole_history ? in_tasks_ : 0;
    Violations found = wrong_cpus_.examples();
    uint64_t untold = lives > 0 ? judge_lives(found) : 0;
    const uint64_t allowed = whole(subject_.limits["unmapped_share"] * real(addresses_));
    if (unmapped.judged > allowed && !are_few(subject_, unmapped.judged)) {
      untold = std::max(untold, unmapped.processes);
      found.push_back(
          {"unmapped-address",
           fmt::format(
               "{} of {} user addresses lie in no mapping of their process, such as {}; {} allowed",
               grouped(unmapped.judged), grouped(addresses_), unmapped.example, grouped(allowed))});
    }
    const JsonValue metrics = {{"cpus_judged", on_cpus_},
                               {"tasks_judged", lives},
                               {"user_addresses", addresses_},
                               {"unmapped", unmapped.all},
                               {"unmapped_judged", unmapped.judged}};
    // Each task that the records do not tell of needs one of them to have been lost.
    const Settlement told = settle(Ledger(subject_).recorded(untold, 0));
    if (told.outcome == Outcome::kUndecided && std::ranges::all_of(found, is_of_absence))
      return undecided(told.doubtful, found[0].reason, metrics);
    if (!found.empty()) return violated(found, metrics);
    if (are_few(subject_, std::max(on_cpus_, lives))) return unjudged(whole_history, metrics);
    Strings held;
    if (lives > 0) held.push_back(fmt::format("{} samples are of live tasks", grouped(lives)));
    if (on_cpus_ > 0) held.push_back(fmt::format("{} are on CPUs that exist", grouped(on_cpus_)));
    if (addresses_ > 0 && tells_code_ && tasks_.is_whole()) {
      held.push_back(fmt::format("{} of {} user addresses lie in a mapping{}",
                                 grouped(addresses_ - unmapped.all), grouped(addresses_),
                                 unmapped.all > 0 ? " (perf can miss one)" : ""));
    }
    return holds(join(held, "; "), metrics);
  }

 private:
  struct Rules {
    bool cpu;
    bool task;
    bool own_task;
    bool skids;
  };
  /// Samples whose mapping was not known when they came; its record can be in another ring.
  struct Pending {
    uint64_t samples = 0;
    uint64_t first_time = UINT64_MAX;
  };
  struct Unmapped {
    uint64_t all = 0;
    uint64_t judged = 0;
    uint64_t processes = 0;  // that those are in
    std::string example;
  };

  void note_wrong_cpu(const Sample& sample) {
    wrong_cpus_.add("no-such-cpu", [&] {
      return fmt::format("the sample at time {} is of CPU {}, and the machine has {} CPUs",
                         sample.time, sample.cpu, run_.recorded.cpus_present);
    });
  }

  void look_up(const Sample& sample) {
    constexpr size_t kMostPending = 50'000;
    constexpr uint64_t kLeastPage = 4096;
    code_ = tasks_.code_at(sample.pid, sample.ip);
    if (code_.holds(sample.ip)) return;
    const std::pair key(sample.pid, sample.ip & ~(kLeastPage - 1));
    if (pending_.size() >= kMostPending && !pending_.contains(key)) {
      // Trying them all again pays only if it comes seldom.
      if (++passed_over_ % kMostPending == 1) resolve_pending();
      if (pending_.size() >= kMostPending) {
        --addresses_;
        return;
      }
      passed_over_ = 0;
    }
    Pending& pending = pending_[key];
    pending = {pending.samples + 1, std::min(pending.first_time, sample.time)};
  }

  void resolve_pending() {
    std::erase_if(pending_, [&](const auto& each) {
      const auto& [pid, page] = each.first;
      return tasks_.code_at(pid, page).holds(page);
    });
  }

  Unmapped count_unmapped(bool judges_code) {
    resolve_pending();
    Unmapped unmapped;
    std::optional<uint32_t> last;
    for (const auto& [key, pending] : pending_) {
      unmapped.all += pending.samples;
      if (!judges_code || !tasks_.has_all_code(key.first, pending.first_time)) continue;
      if (unmapped.judged == 0)
        unmapped.example = fmt::format("the page {:#x} in process {}", key.second, key.first);
      unmapped.judged += pending.samples;
      unmapped.processes += std::exchange(last, key.first) != key.first ? 1 : 0;
    }
    return unmapped;
  }

  /// Gives the number of tasks that are wrong.
  uint64_t judge_lives(Violations& found) const {
    const bool knows_every_task =
        from_exec_ && has_exec_ && !run_.system_wide && run_.recorded.by_perf_record;
    Mismatches wrong;
    uint64_t samples = 0;
    for (const auto& each : tasks_.lives()) {
      const uint32_t tid = each.first;
      const TaskTable::Life& life = each.second;
      const bool unknown = knows_every_task && !life.announced && life.samples > 0;
      const bool tid_was_used_before =
          life.was_there || (life.first_exit > 0 && life.first_exit < life.first_fork);
      const bool early = !tid_was_used_before && above(life.first_fork, life.first_in_user) > skew_;
      // A thread that executes a program takes the tid of its leader, which has exited.
      const bool late =
          life.last_exit > life.last_sign && above(life.last_in_user, life.last_exit) > skew_;
      wrong.unless(!unknown, "unknown-task", "task {} has samples, and no FORK or COMM record",
                   tid);
      wrong.unless(!early, "task-not-alive", "task {} is sampled at time {}, and forked at {}", tid,
                   life.first_in_user, life.first_fork);
      wrong.unless(!late, "task-not-alive",
                   "task {} is sampled in user mode at time {}, and exited at {}", tid,
                   life.last_in_user, life.last_exit);
      if (unknown) samples += life.samples;
      if (early || late) samples += std::max<uint64_t>(life.outside_life, 1);
    }
    if (samples == 0 || real(samples) <= subject_.limits["stray_share"] * real(skidding_)) return 0;
    std::ranges::copy(wrong.examples(), std::back_inserter(found));
    return wrong.total();
  }

  [[nodiscard]] Finding unjudged(bool whole_history, const JsonValue& metrics) const {
    if (whole_history || on_cpus_ > 0)
      return too_few(std::max(in_tasks_, on_cpus_), "samples that the kernel wrote", metrics);
    std::string gap = "its side-band records lack the field TIME";
    if (has_gaps(subject_.model)) gap = "it has only a part of the kernel's records";
    if (!tasks_.is_whole()) gap = "it has more tasks or mappings than are kept";
    const bool has_cpus = subject_.attr().samples(abi::sample::kCpu);
    const std::string flags = flags_to_add(subject_.attr(), abi::sample::kTime | abi::sample::kCpu);
    return undecided(fmt::format("the file does not tell its tasks' lives, for {}; and it lacks {}",
                                 gap, has_cpus ? "the NRCPUS feature" : "the field CPU"),
                     flags.empty() ? "judge a whole file as a recent 'perf record' wrote it"
                                   : "record with 'perf record " + flags + "'",
                     metrics);
  }

  const Run& run_;
  uint64_t skew_;
  std::vector<Rules> events_;
  bool tells_tasks_ = false;
  bool tells_code_ = false;
  bool from_exec_ = false;
  bool has_exec_ = false;  // A later piece of --switch-output has no record of it.
  TaskTable tasks_;
  // Of the last sample.
  uint32_t tid_ = 0;
  TaskTable::Life* life_ = nullptr;
  TaskTable::Range code_;

  std::map<std::pair<uint32_t, uint64_t>, Pending> pending_;  // by process and page
  Mismatches wrong_cpus_;
  uint64_t passed_over_ = 0;
  uint64_t on_cpus_ = 0;
  uint64_t in_tasks_ = 0;
  uint64_t skidding_ = 0;
  uint64_t addresses_ = 0;
};

/// A program that lives for two seconds, and 1,000 samples. `change` is given those that are hit.
Fault fault_in_origin(const char* name, double gross, void (*change)(Sample&)) {
  const auto plant = [change](const Planting& in) {
    Synthetic made = synthetic_file(in.event, 1'000'000);
    made.add(Comm{Synthetic::at(1), "program", true});
    made.add(Mmap{Synthetic::kPid, 0x10000, 0x1000});
    made.add(Task{Synthetic::at(2'000'000'000), true});
    for (uint64_t i = 0; i < 1000; ++i) {
      Sample& sample = made.sample((i + 1) * 1'000'000).sample;
      sample.ip = 0x10000 + i;
      if (is_hit(in.size, i)) change(sample);
    }
    return std::vector{made.capture()};
  };
  return {name, "share", 1e-3, gross, kAnyKind, plant};
}

}  // namespace

CheckType file_origin_check() {
  return {
      .name = "file-origin",
      .hurts = "this profile's tasks and symbols",
      .invariant =
          "A sample's task was alive, its CPU exists, and a user address lies in a mapping.",
      .source =
          "perf_event_open(2): PERF_RECORD_FORK, _EXIT, _COMM and _MMAP, and PERF_SAMPLE_CPU.",
      .shapes = {"no-such-cpu", "unknown-task", "task-not-alive", "unmapped-address"},
      .limits = {{"clock_skew", kNanoseconds, "how far a sample may lie outside its task's life"},
                 {"stray_share", kShare, "samples of hardware events that may be of no live task"},
                 {"unmapped_share", kShare, "user addresses that may lie in no mapping"},
                 least_records()},
      .understands = any_run(),
      .lacks =
          [](const Model& model) {
            return lacking_fields(model, abi::sample::kTid, "samples with the field TID");
          },
      .make = make_check<FileOrigin>,
      .on_every_trace = true,
      .intake = Intake::kWholeFile,
      .recording_id = "file.origin",
      .faults = {
          fault_in_origin("move samples to no CPU", 0.01, [](Sample& sample) { sample.cpu = 2; }),
          fault_in_origin("give samples to no task", 0.25, [](Sample& sample) { ++sample.tid; }),
          fault_in_origin("sample a task after its exit", 0.25,
                          [](Sample& sample) { sample.time += 100'000'000'000; }),
          fault_in_origin("move addresses out of the code", 0.25,
                          [](Sample& sample) { sample.ip += 0x1000; })}};
}

}  // namespace pmucheck
