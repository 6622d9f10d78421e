#include "oracle/examine/examiner.h"

#include <algorithm>

#include "abi/records/bytes.h"
#include "oracle/examine/due.h"
#include "oracle/examine/stalls.h"
#include "oracle/model/caused.h"

namespace pmucheck {
namespace {

/// Another conclusion from the same measurements.
Finding instead_of(const Finding& measured, Finding conclusion) {
  conclusion.metrics = measured.metrics;
  conclusion.figures = measured.figures;
  return conclusion;
}

/// An instance that counted less than one period need not. An event that counted nothing is dead,
/// unless the steps gave it nothing to count.
bool must_sample(const Model& model, const Reading& reading) {
  const auto hides_overflows = [](const Step& step) {
    return step.resets || step.in_force.drops_records();
  };
  const auto may_count = [&](const Step& step) {
    const Caused caused = caused_in(model, step);
    const bool misses =
        model.attr().type == abi::type::kBreakpoint && !step.execs && caused.total() == 0;
    return step.is_sampled() && !caused.silent && !misses;
  };
  if (std::ranges::any_of(model.steps(), hides_overflows) ||
      std::ranges::none_of(model.steps(), may_count))
    return false;
  const uint64_t instances = std::max<uint64_t>(
      (1 + model.tasks_started()) * model.run().events[model.event()].ids.size(), 1);
  // A change of the period drops what was counted towards the next overflow.
  const uint64_t starts = instances * (1 + model.steps().back().in_force.period_changes);
  return reading.value == 0 || !model.has_fixed_period() ||
         reading.value / starts >= model.longest_period();
}

/// Throws Malformed.
Finding examine_run(const CheckType& type, const Limits& limits, const Capture& capture,
                    std::span<const Capture> trial) {
  if (!capture.run.malformed.empty()) throw Malformed(capture.run.malformed);
  const size_t events = type.judges_every_event ? capture.run.events.size() : 1;
  Examiner examiner;
  for (size_t event = 0; event < events; ++event)
    examiner.add(type, capture.run, event, limits, trial);
  capture.replay(examiner);
  std::vector<Finding> findings;
  findings.reserve(events);
  for (size_t event = 0; event < events; ++event) findings.push_back(examiner.finish(event));
  return heaviest_of(findings);
}

Finding combine_runs(const CheckType& type, const std::vector<Finding>& runs,
                     const Limits& limits) {
  if (type.combine) return type.combine(runs, limits);
  Finding heaviest = heaviest_of(runs);
  std::vector<JsonValue> metrics;
  metrics.reserve(runs.size());
  for (const Finding& run : runs) metrics.push_back(run.metrics);
  if (runs.size() > 1) heaviest.metrics = heaviest.metrics.with({{"runs", metrics}});
  return heaviest;
}

/// It explains records that are missing, and none that are too many.
bool missed_before_rearming(const Subject& subject, const Check::Seen& seen,
                            const std::string& shape) {
  const Run& run = subject.run();
  if (contains({"switches-missing", "not-alternating", "record-missing"}, shape))
    return run.signal == Signal::kRearm;
  return run.signal == Signal::kRearm && run.reference &&
         run.reference->value > subject.final_reading().value_or(Reading{}).value &&
         (!subject.model.has_fixed_period() ||
          seen.samples <= run.reference->value / subject.attr().sample_period);
}

/// The last losses show only in a read, which an old kernel lacks and a child can hide.
bool may_hide_losses(const Subject& subject, const Check::Seen& seen) {
  const uint64_t room = subject.run().ring_bytes;
  return room > 0 && seen.bytes + (2 * seen.largest) > room &&
         (subject.model.follows_children() || !subject.final_reading().value_or(Reading{}).lost);
}

}  // namespace

const Strings& common_shapes() {
  static const Strings shapes = {"silent", "malformed", "operation-refused"};
  return shapes;
}

Examiner::PerEvent& Examiner::per_event(size_t event) {
  if (event >= events_.size()) events_.resize(event + 1);
  return events_[event];
}

template <typename Record>
void Examiner::tell_all(void (Sink::*handler)(const Record&), const Record& record) {
  for (Check* check : of_side_band_) {
    (check->*handler)(record);
    check->on_side_band(record);
  }
}

size_t Examiner::add(const CheckType& type, const Run& run, size_t event, const Limits& limits,
                     std::span<const Capture> trial) {
  auto model = std::make_unique<Model>(run, event);
  const Subject subject{*model, limits, trial};
  entries_.push_back({type, std::move(model), subject, type.make(subject)});
  Check* check = entries_.back().check.get();
  (type.intake == Intake::kWholeFile ? of_whole_file_ : per_event(event).checks).push_back(check);
  if (type.intake != Intake::kOwnSamples) of_side_band_.push_back(check);
  return entries_.size() - 1;
}

[[gnu::flatten]] void Examiner::on_samples(Samples samples) {
  for (Check* check : of_whole_file_) check->on_samples(samples);
  for_each_event(samples, [&](size_t number, Samples own) {
    PerEvent& event = per_event(number);
    event.seen.samples += own.size();
    for (const Sample& sample : own) note_size(sample.size);
    for (Check* check : event.checks) check->on_samples(own);
  });
}

void Examiner::on_throttle(const Throttle& throttle) {
  PerEvent& event = per_event(throttle.event);
  if (throttle.stops) ++event.seen.throttles;
  for (Check* check : event.checks) check->on_throttle(throttle);
  for (Check* check : of_whole_file_) check->on_throttle(throttle);
  for (Check* check : of_side_band_) check->on_side_band(throttle);
}

void Examiner::on_lost(const Lost& lost) {
  if (lost.filtered) {
    per_event(lost.event).seen.filtered += lost.count;
    return;
  }
  (lost.only_samples ? per_event(lost.event).lost_samples : lost_records_) += lost.count;
  tell_all(&Sink::on_lost, lost);
}

void Examiner::on_switch(const Switch& change) { tell_all(&Sink::on_switch, change); }

void Examiner::on_task(const Task& task) { tell_all(&Sink::on_task, task); }

void Examiner::on_comm(const Comm& comm) { tell_all(&Sink::on_comm, comm); }

void Examiner::on_other(const OtherRecord& other) { tell_all(&Sink::on_other, other); }

void Examiner::on_mmap(const Mmap& mapping) {
  if (mapping.pid == Mmap::kKernel) {
    for (const Entry& entry : entries_) entry.check->on_mmap(mapping);
  } else {
    for (Check* check : of_whole_file_) check->on_mmap(mapping);
  }
}

void Examiner::on_round() {
  for (Check* check : of_whole_file_) check->on_round();
}

void Examiner::note_size(uint64_t bytes) {
  bytes_ += bytes;
  largest_ = std::max(largest_, bytes);
}

void Examiner::on_raw(const RawRecord& record) {
  note_size(record.size);
  for (const Entry& entry : entries_) entry.check->on_raw(record);
}

Finding Examiner::finish(size_t number) {
  const auto& [type, model, subject, check] = entries_[number];
  const PerEvent& event = per_event(subject.model.event());
  const auto reading = subject.final_reading();
  // perf repeats a ring's losses as LOST_SAMPLES when it ends, so the three are not added up.
  Check::Seen seen = event.seen;
  seen.bytes = bytes_;
  seen.largest = largest_;
  seen.lost =
      std::max({lost_records_, event.lost_samples, reading ? reading->lost.value_or(0) : 0});

  const bool waited =
      reading && reading->enabled > 0 && reading->running == 0 && waits_for_a_counter(subject);
  const bool rivals_ran = std::ranges::any_of(
      subject.run().rival_readings, [](const Reading& rival) { return rival.running > 0; });
  if (waited && rivals_ran && type.needs_samples) {
    return undecided("the event never had a turn on the PMU, though its rivals ran",
                     "use a longer workload; the multiplex cases judge whether events take turns");
  }
  if (waited && !rivals_ran) {
    return undecided("the PMU is busy: the event opened but was never given a counter",
                     "stop other users of the PMU, and try 'sysctl kernel.nmi_watchdog=0'");
  }
  if (const auto& refusal = model->refusal()) {
    return refusal->permitted
               ? undecided(refusal->text, "use a longer period, or a lower frequency")
               : violated("operation-refused", refusal->text, JsonValue::object());
  }
  Finding finding = check->finish(seen);
  if (finding.outcome == Outcome::kViolated && !type.expects_rearming &&
      missed_before_rearming(subject, seen, finding.shape)) {
    return instead_of(finding, undecided("the event was off between an overflow and its handler's "
                                         "IOC_REFRESH, and missed what came then: " +
                                             finding.reason,
                                         "use 'signal: overflow', or the check signal-count"));
  }
  if (contains({"sample-missing", "record-missing", "switches-missing", "wrong-data-address",
                "signals-extra"},
               finding.shape) &&
      may_hide_losses(subject, seen)) {
    return instead_of(finding, undecided("the ring may have been full: " + finding.reason,
                                         "use more 'ring_pages'"));
  }
  if (reading && model->sampled_steps() == 0 && finding.outcome != Outcome::kViolated) {
    return instead_of(finding,
                      undecided("the event was disabled in every workload", "enable it for one"));
  }
  if (type.needs_samples && reading && seen.samples == 0 && seen.lost == 0 &&
      must_sample(*model, *reading)) {
    const std::string reason =
        fmt::format("the event opened, counted {} and never sampled", grouped(reading->value));
    if (tick_can_silence(subject, reading->value))
      return instead_of(finding, maybe_phase_locked(reason, {}));
    finding = instead_of(finding, violated("silent", reason, {}));
    if (reading->value == 0)
      finding.remedy = "if the case is yours, check that its workload causes the event";
  }
  if (subject.run().expects_throttling && seen.throttles == 0 &&
      finding.outcome == Outcome::kHolds) {
    return instead_of(finding,
                      undecided("the event was never throttled, so the case proves nothing",
                                "use a shorter period, or a lower max_sample_rate"));
  }
  return finding;
}

Finding examine(const CheckType& type, const Limits& limits, std::span<const Capture> trial) {
  std::vector<Finding> findings;
  for (const Capture& capture : trial) {
    if (!capture.run.refused.empty()) {
      findings.push_back(undecided(capture.run.refused, "use a longer period",
                                   {{"period", capture.run.events[0].attr.sample_period},
                                    {"refused", capture.run.refused}}));
      continue;
    }
    if (!capture.run.fork_error.empty()) {
      return violated("operation-refused",
                      "a task that has the inherited events cannot fork: " + capture.run.fork_error,
                      JsonValue::object());
    }
    try {
      findings.push_back(examine_run(type, limits, capture, trial));
    } catch (const Malformed& error) {
      return violated("malformed",
                      fmt::format("the kernel wrote a malformed record: {}", error.what()),
                      JsonValue::object());
    }
    if (findings.back().outcome == Outcome::kViolated) findings.back().run = findings.size() - 1;
  }
  return combine_runs(type, findings, limits);
}

}  // namespace pmucheck
