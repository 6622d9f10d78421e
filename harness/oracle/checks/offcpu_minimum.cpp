// Every task that must block is seen blocking.

#include <unordered_map>

#include "oracle/examine/check.h"
#include "oracle/examine/synthetic.h"

namespace pmucheck {
namespace {

class OffcpuMinimum final : public Check {
 public:
  explicit OffcpuMinimum(const Subject& subject)
      : Check(subject),
        model_(subject.model),
        run_(subject.run()),
        from_samples_(is_offcpu_event(run_.events[model_.event()])) {}

  void on_switch(const Switch& change) override {
    if (!change.out || from_samples_) return;
    if (change.preempted) {
      ++preemptions_;
      if (!run_.blocking_tasks.empty()) preempted_.insert(change.tid);
    } else {
      ++blocks_[change.tid];
    }
  }
  void on_sample(const Sample& sample) override {
    if (from_samples_) ++blocks_[sample.tid];
  }
  void on_comm(const Comm& comm) override {
    // A built-in workload names its workers itself, and its name outlives it in the task.
    if (run_.is_of_a_case() && !model_.step_at(comm.time).execs) return;
    if (contains(run_.blocking_tasks, comm.name)) named_.insert(comm.tid);
  }
  void on_task(const Task& task) override {
    if (task.exits || run_.blocking_tasks.empty()) return;
    parents_[task.tid] = task.parent_tid;
    last_forks_.emplace(task.time, task.tid);
    if (last_forks_.size() > std::max<size_t>(run_.recorded.cpus_present, run_.cpus.size()))
      last_forks_.erase(last_forks_.begin());
  }

  Finding finish(const Seen& seen) override {
    const std::set<uint32_t> workers = must_block();
    uint64_t total = 0;
    for (const auto& [tid, count] : blocks_) total += count;
    std::vector<uint32_t> missing;
    for (const uint32_t tid : workers) {
      if (!blocks_.contains(tid)) missing.push_back(tid);
    }
    const JsonValue metrics = {{"blocks", total},
                               {"minimum", workers.size()},
                               {"tasks_blocking", blocks_.size()},
                               {"tasks_missing", missing.size()},
                               {"preemptions", preemptions_},
                               {"lost", seen.lost}};
    if (workers.empty()) {
      return undecided("no task is known to have to block",
                       run_.is_of_a_case()
                           ? "run sched-messaging, or the command 'perf bench sched messaging'"
                           : "record sched-messaging from its start, as in 'perf record "
                             "--switch-events -e dummy -- pmucheck workload sched-messaging'",
                       metrics);
    }
    const std::string totals = fmt::format("{} blocks in all, of a minimum of {}", grouped(total),
                                           grouped(workers.size()));
    if (missing.empty()) {
      return holds(
          fmt::format("each of {} workers is seen blocking; {}", grouped(workers.size()), totals),
          metrics);
    }
    const std::string observed = fmt::format("{} of {} workers never seen blocking (first: tid {})",
                                             missing.size(), grouped(workers.size()), missing[0]);
    if (!from_samples_ && !model_.follows_children()) {
      return undecided(observed + ", but the event is not inherited, so that proves nothing",
                       run_.is_of_a_case() ? "add 'scope: inherit'"
                                           : "record without --no-inherit and --per-thread",
                       metrics);
    }
    Row row = Ledger(subject_).recorded(workers.size(), workers.size() - missing.size());
    row.allowances.push_back(never_had_to_wait(missing, workers.size()));
    const Settlement settled = settle(row);
    if (settled.outcome == Outcome::kUndecided)
      return undecided(settled.doubtful, observed, metrics);
    if (settled.outcome == Outcome::kHolds) {
      return holds(
          fmt::format("{} of {} workers are seen blocking, and the others need not have waited; {}",
                      grouped(row.seen), grouped(workers.size()), totals),
          metrics);
    }
    return violated(total == 0 ? "no-blocks" : "block-missing",
                    fmt::format("{}, where {} allowed; {}", observed,
                                row.allowances.back().fewer == 0
                                    ? "none is"
                                    : fmt::format("{} are", row.allowances.back().fewer),
                                totals),
                    metrics);
  }

 private:
  /// perf's benchmark gives the start signal when each worker has said that it is ready, and not
  /// when each waits. One that is started last, or preempted in between, may never block.
  [[nodiscard]] Allowance never_had_to_wait(const std::vector<uint32_t>& missing,
                                            uint64_t workers) const {
    const auto is_late = [&](uint32_t tid) {
      return !model_.cpus_of(tid, 0) &&
             (preempted_.contains(tid) ||
              std::ranges::count(last_forks_, tid, &std::pair<uint64_t, uint32_t>::second) > 0);
    };
    const auto late = static_cast<uint64_t>(std::ranges::count_if(missing, is_late));
    if (late == 0) return {};
    return {"never_had_to_wait",
            Basis::kMeasured,
            std::min(late, whole(subject_.limits["most_late_workers"] * real(workers))),
            0,
            subject_.limits["late_workers"],
            "many workers were preempted where they would have blocked",
            "record on a quieter machine"};
  }

  /// Live, the workload names its workers. In a recording they are the tasks that bear or inherit
  /// a known name, but for the one that starts the others.
  [[nodiscard]] std::set<uint32_t> must_block() const {
    std::set<uint32_t> workers = named_;
    std::set<uint32_t> starters;
    for (const auto& [child, parent] : parents_) {
      if (!named_.contains(parent)) continue;
      workers.insert(child);
      starters.insert(parent);
    }
    for (const uint32_t tid : starters) workers.erase(tid);
    if (starters.empty() && workers.size() == 1) workers.clear();  // it started none
    for (const Step& step : model_.steps()) {
      if (step.is_sampled())
        workers.insert(step.work->must_block.begin(), step.work->must_block.end());
    }
    return workers;
  }

  const Model& model_;
  const Run& run_;
  bool from_samples_;
  std::unordered_map<uint32_t, uint64_t> blocks_;
  uint64_t preemptions_ = 0;
  std::set<uint32_t> preempted_;
  std::set<uint32_t> named_;
  std::map<uint32_t, uint32_t> parents_;
  std::set<std::pair<uint64_t, uint32_t>> last_forks_;  // time and tid, one for each CPU
};

std::vector<Capture> plant_hidden_blocks(const Planting& in) {
  Synthetic made(in.event, 1, abi::flag::kContextSwitch | abi::flag::kInherit);
  std::vector<uint32_t> workers;
  for (uint32_t tid = 1; tid <= 400; ++tid) {
    workers.push_back(tid);
    made.add(Switch{Synthetic::at(tid, tid), true, tid <= in.size});
  }
  made.work(0, 1000, 0).work.emplace().must_block = workers;
  return {made.capture()};
}

}  // namespace

CheckType offcpu_minimum_check() {
  return {
      .name = "offcpu-minimum",
      .hurts = "off-CPU and scheduling profiles",
      .invariant = "Every task that must block is seen blocking. A preemption is not a block.",
      .source = "perf_event_open(2), PERF_RECORD_SWITCH and PERF_RECORD_MISC_SWITCH_OUT_PREEMPT.",
      .shapes = {"block-missing", "no-blocks"},
      .limits = {threshold("late_workers", kShare,
                           "workers of perf's benchmark that may start too late to block"),
                 threshold("most_late_workers", kShare,
                           "a run with more of them, and up to this share, is not judged")},
      .lacks =
          [](const Model& model) {
            const Attr& attr = model.attr();
            const bool switches = attr.has(abi::flag::kContextSwitch) &&
                                  attr.has(abi::flag::kSampleIdAll) &&
                                  attr.samples(abi::sample::kTid);
            return unless(switches || is_offcpu_event(model.run().events[model.event()]),
                          "switch records (--switch-events) or --off-cpu, over sched-messaging");
          },
      .make = make_check<OffcpuMinimum>,
      .needs_samples = false,
      .recording_id = "offcpu.minimum",
      .least_effects = {{"tasks_missing", 1}},
      .faults = {{"hide blocks", "tasks", 1, 1, kOnSoftware, plant_hidden_blocks}}};
}

}  // namespace pmucheck
