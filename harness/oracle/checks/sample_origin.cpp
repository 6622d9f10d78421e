#include "oracle/checks/tracepoints.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class SampleOrigin final : public Check {
 public:
  explicit SampleOrigin(const Subject& subject)
      : Check(subject),
        model_(subject.model),
        run_(subject.run()),
        last_time_(subject.attr(), run_.system_wide),
        time_slack_(whole(subject.limits["time_slack"])) {}

  void on_sample(const Sample& sample) override {
    if (sample.tid == 0 && run_.sees_every_pid &&
        (sample.misc & abi::misc::kModeMask) == abi::misc::kUser)
      ++idle_in_user_mode_;
    const auto cpus = model_.cpus_of(sample.tid, sample.time);
    const uint64_t before = std::exchange(last_time_.of(sample), sample.time);
    const uint64_t end = model_.steps().back().end;
    // A whole CPU runs other tasks too, and a program can start threads and choose its CPUs.
    const bool is_free = run_.system_wide || model_.step_at(sample.time).execs ||
                         may_be_about_another_task(subject_.event());
    const std::optional<uint32_t> process = model_.process_of(sample.tid);
    const bool is_in_process =
        process ? sample.pid == *process : sample.pid == run_.pid || sample.pid == sample.tid;
    const bool is_right_task = cpus ? is_in_process : model_.may_be_of_workload(sample);
    const bool is_placed =
        !model_.step_at(sample.time).execs && !model_.in_force_at(sample.time).replugged;
    const std::span<const uint32_t> possible = cpus && !is_free ? *cpus : run_.cpus;
    if (!is_right_task && !is_free) {
      mismatches_.add("wrong-task", [&] {
        return fmt::format("pid {} and tid {}, though the workload is {}", sample.pid, sample.tid,
                           run_.pid);
      });
    } else if (is_timed_ && sample.time + time_slack_ < before && !run_.overwrites) {
      mismatches_.add("time-goes-back",
                      [&] { return fmt::format("time {} after {}", sample.time, before); });
    } else if (is_timed_ &&
               (sample.time + time_slack_ < run_.started || sample.time > end + time_slack_)) {
      mismatches_.add(
          {"time-outside-run", sign_if(sample.time < run_.started, "before-enabling")}, [&] {
            return fmt::format("time {} in a run from {} to {}", sample.time, run_.started, end);
          });
    } else if (is_timed_ && is_placed && std::ranges::count(possible, sample.cpu) == 0) {
      mismatches_.add("wrong-cpu", [&] {
        return fmt::format("CPU {}, though the workload was confined to {}", sample.cpu,
                           list_text({possible.begin(), possible.end()}));
      });
    }
  }

  Finding finish(const Seen& seen) override {
    const JsonValue metrics = {{"samples", seen.samples}, {"wrong", mismatches_.total()}};
    if (mismatches_.total() > 0)
      return violated(mismatches_.beyond(0, seen.samples, "samples"), metrics);
    if (real(idle_in_user_mode_) > std::ceil(subject_.limits["stray_share"] * real(seen.samples))) {
      const std::string reason = fmt::format(
          "{} of {} samples are of user mode and of the idle task, which has no user mode; {} "
          "allowed",
          grouped(idle_in_user_mode_), grouped(seen.samples),
          percent(subject_.limits["stray_share"]));
      return violated(Violations{{"wrong-task", reason, {"given-to-others"}}}, metrics);
    }
    if (are_few(subject_, seen.samples)) return too_few(seen.samples, "samples", metrics);
    return holds(
        fmt::format(
            "all {} samples have the workload's pid, tid and CPU, and times that move forward",
            grouped(seen.samples)),
        metrics);
  }

 private:
  const Model& model_;
  const Run& run_;
  Instances<uint64_t> last_time_;
  uint64_t time_slack_;
  // perf's own clock need not agree between the runner's CPU and the workload's.
  bool is_timed_ = subject_.attr().has(abi::flag::kUseClockid) || run_.self_monitoring;
  Mismatches mismatches_;
  uint64_t idle_in_user_mode_ = 0;
};

std::vector<Capture> plant_in_origin(const Event& event, uint64_t strangers, uint64_t time_back) {
  Synthetic made(event, 1'000'000);
  made.steady(100, 1'000'000, [&](uint64_t i, uint64_t time) {
    made.sample(time, Synthetic::kPid + (i < strangers ? 1 : 0));
    if (i == 50) made.sample(time - time_back);
  });
  return {made.capture()};
}

}  // namespace

CheckType sample_origin_check() {
  return {
      .name = "sample-origin",
      .hurts = "profiles by thread, CPU or time",
      .invariant = "A sample's pid, tid and CPU are the workload's, and its time moves forward.",
      .source =
          "perf_event_open(2), PERF_SAMPLE_TID, PERF_SAMPLE_CPU, PERF_SAMPLE_TIME and use_clockid.",
      .shapes = {"wrong-task", "wrong-cpu", "time-goes-back", "time-outside-run"},
      .limits = {{"time_slack", kNanoseconds, "how far the time may step back"},
                 {"stray_share", kShare, "samples that skid may carry into the idle task"},
                 least_records()},
      .understands = any_run(),
      .lacks =
          [](const Model& model) {
            constexpr uint64_t kFields = abi::sample::kTid | abi::sample::kTime | abi::sample::kCpu;
            return unless((model.attr().sample_type & kFields) == kFields,
                          "the fields TID, TIME and CPU");
          },
      .make = make_check<SampleOrigin>,
      .reach = Reach::kAnyEvent,
      .on_every_trace = true,
      .faults = {{"give samples to another task", "samples", 1, 1, kAnyKind,
                  [](const Planting& in) { return plant_in_origin(in.event, whole(in.size), 0); }},
                 {"turn the time back", "ns", 1, 100'000, kAnyKind, [](const Planting& in) {
                    return plant_in_origin(in.event, 0, whole(in.size));
                  }}}};
}

}  // namespace pmucheck
