// A BPF program's own count, in its map, against the samples and the known work.

#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

void judge_program_step(const Subject& subject, const Step& step, Mismatches& found) {
  const Model& model = subject.model;
  const bool was_attached = model.in_force_before(step).has_program;
  if (!step.in_force.has_program && !was_attached) {
    found.unless(step.bpf.runs == 0, "runs-while-detached",
                 "in {}, the program ran {} times, and was not attached", step.description,
                 grouped(step.bpf.runs));
    return;
  }
  if (step.work == nullptr) return;
  if (is_traced(subject.attr())) {
    // The program belongs to the tracepoint or the probe, whether the event is enabled or not.
    const Known& known = step.work->known;
    found.unless(!counts(subject.event(), known) || step.bpf.runs == known.count, "wrong-runs",
                 "in {}, the program ran {} times for {} hits", step.description,
                 grouped(step.bpf.runs), grouped(known.count));
  }
  if (!step.in_force.enabled) {
    found.unless(is_traced(subject.attr()) || step.bpf.runs == 0, "wrong-runs",
                 "in {}, the program ran {} times on a disabled event", step.description,
                 grouped(step.bpf.runs));
    return;
  }
  const EventCounts& records = subject.tally.of(0, &step);
  const uint64_t samples = records.samples - records.of_strangers;
  const uint64_t due = step.bpf.kept / (is_traced(subject.attr()) ? step.in_force.period : 1);
  const std::string text = fmt::format(
      "in {}, the program ran {} times and kept {}, and {} samples came", step.description,
      grouped(step.bpf.runs), grouped(step.bpf.kept), grouped(samples));
  // On a whole CPU the program counts the runs in the workload. s390's sampling facility runs it in
  // the task that drains a batch, which at either end of the step can be another.
  const bool is_batched = subject.run().system_wide && subject.run().least_period > 0;
  const uint64_t batch = is_batched ? whole(subject.limits["batch_size"]) : 0;
  found.add(settle(Ledger(subject).recorded(above(due, batch), samples)), "kept-sample-missing",
            text);
  const uint64_t unfinished = is_traced(subject.attr()) && step.in_force.period > 1 ? 1 : 0;
  found.unless(samples <= due + unfinished + batch,
               step.bpf.runs > step.bpf.kept ? "dropped-sample-written" : "sample-without-run",
               "{}", text);
}

Finding judge_program(const Subject& subject, const Check::Seen& /*seen*/) {
  Mismatches found;
  BpfCounts all;
  for (const Step& step : subject.model.steps()) {
    judge_program_step(subject, step, found);
    all = {all.runs + step.bpf.runs, all.kept + step.bpf.kept};
  }
  const JsonValue metrics = {{"runs", all.runs}, {"kept", all.kept}};
  if (const auto finding = found.finding(metrics)) return *finding;
  if (are_few(subject, all.runs)) return too_few(all.runs, "runs of the program", metrics);
  return holds(fmt::format("the BPF program ran {} times, and the {} samples that it kept came",
                           grouped(all.runs), grouped(all.kept)),
               metrics);
}

/// A program keeps 500 of 1,000 overflows. `extra` of the others are written, and `missing` of its
/// own are not.
std::vector<Capture> plant_in_program(const Event& event, double extra, double missing) {
  Synthetic made(event, 1000);
  made.work(0, 1, 0).operation = op::AttachBpf{"half"};
  made.run().marks[0].work.reset();
  made.work(1, 2'000'000, 1'000'000).bpf = {1000, 500};
  for (uint64_t i = 0; i < 1000; ++i) {
    if (i % 2 == 0 ? !is_hit(missing, i / 2) : is_hit(extra, i / 2)) made.sample((i + 1) * 1000);
  }
  return {made.capture()};
}

}  // namespace

CheckType bpf_program_check() {
  return {
      .name = "bpf-program",
      .hurts = "profilers that attach BPF programs",
      .invariant =
          "A BPF program runs only while it is attached, and an overflow gives a sample exactly "
          "if the program keeps it.",
      .source =
          "perf_event_open(2), PERF_EVENT_IOC_SET_BPF; bpf_overflow_handler() and "
          "trace_call_bpf().",
      .shapes = {"runs-while-detached", "wrong-runs", "kept-sample-missing",
                 "dropped-sample-written", "sample-without-run"},
      .limits = {least_records(),
                 threshold("batch_size", kCount,
                           "samples that s390's sampling facility delivers at once")},
      .understands = any_program_and_period(),
      .lacks =
          [](const Model& model) {
            const auto has_program = [](const Step& step) { return step.in_force.has_program; };
            return unless(std::ranges::any_of(model.steps(), has_program), "the step attach-bpf");
          },
      .make = make_check<CheckByFunction<judge_program>>,
      .needs_samples = false,
      .on_every_trace = true,
      .tells_beside = true,
      .allows_drops = true,
      .faults = {{"write dropped samples", "share", 1e-3, 0.05, kAnyKind,
                  [](const Planting& in) { return plant_in_program(in.event, in.size, 0); }},
                 {"lose kept samples", "share", 1e-3, 0.05, kAnyKind,
                  [](const Planting& in) { return plant_in_program(in.event, 0, in.size); }}}};
}

}  // namespace pmucheck
