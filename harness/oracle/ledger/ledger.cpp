#include "oracle/ledger/ledger.h"

#include "oracle/ledger/causes.h"

namespace pmucheck {

using Causes = std::initializer_list<Cause>;

// A new cause is a function in causes.h and a word in one of these lists.
namespace cause {
const Causes kOfCounts = {stray_events, counter_error, count_multiplexed};
const Causes kOfClockTime = {tolerance, throttled_time, stolen_time, stolen_in_preemption};
const Causes kOfOverflows = {
    least_period,     throttled,          multiplexed,        skid,
    late_timer,       timer_latency,      rearming,           dropped_at_switches,
    dropped_by_pmu,   tolerance,          unfinished_periods, batches,
    shared_timer,     count_of_recording, unwatched,          phase_lock,
    hidden_throttles, throttled_batches,  rates_apart,        excluded_entries,
    stopping,         unfit_recording};
const Causes kOfLosses = {filtered, hidden_losses, other_records_lost};
const Causes kOfWriting = {filtered, lost, hidden_losses};
const Causes kOfSignals = {signal_slack, watermark_signals, shared_sigtrap, lost_without_signal,
                           signals_of_hidden_losses};
const Causes kOfRecords = {records_lost, hidden_losses, records_while_off};
}  // namespace cause

namespace {

/// Each cause sees the allowances of those before it.
Row with_allowances(const Subject& subject, Against against, const Step* step, Row row,
                    std::initializer_list<Causes> lists) {
  const Span span{subject, Ledger(subject, against), against, step, row};
  for (const Causes& causes : lists) {
    for (const Cause cause : causes) {
      Allowance allowance = cause(span);
      if (allowance.fewer + allowance.more > 0) row.allowances.push_back(std::move(allowance));
    }
  }
  return row;
}

Range exactly(uint64_t number) { return {number, number}; }

/// Whether the step before it in which the task ran was on another CPU.
bool follows_a_migration(const Model& model, const Step& step) {
  for (size_t i = step.index; i > 0 && step.in_force.cpu; --i) {
    const Step& earlier = model.steps()[i - 1];
    if (earlier.work != nullptr)
      return earlier.in_force.cpu && earlier.in_force.cpu != step.in_force.cpu;
  }
  return false;
}

bool drops_all_records(const Model& model, const Step& step) {
  const InForce& before = model.in_force_before(step);
  return (step.in_force.paused && before.paused) || (step.in_force.detached && before.detached);
}

}  // namespace

Range Ledger::known_events(const Step& step) const {
  const Attr& attr = subject_.attr();
  const Caused caused = caused_in(subject_.model, step);
  const Source source = source_of(subject_.event());
  if (caused.silent) return exactly(0);
  if (step.work != nullptr && step.in_force.overflows_left > 0)
    return exactly(step.in_force.overflows_left);
  // A program's start makes none of the workloads' calls and writes.
  if (step.start_faults.value_or(0) > 0 && source != Source::kSyscall && source != Source::kWrite)
    return {0, source == Source::kFault ? *step.start_faults : Range::kAny};
  // The task's few events on its way to the exec are counted, and the program's are not.
  if (step.toggled_by_exec && caused.unseen > 0) return {0, caused.unseen - 1};
  if (subject_.kind() == Kind::kHardware) {
    const bool loops = step.work != nullptr && step.work->known.source == Source::kInstruction;
    if (source != Source::kInstruction) {
      const uint64_t instructions = loops ? step.work->known.count * caused.tasks.size() : 0;
      return {whole(real(instructions) / std::max(subject_.limits.or_zero("widest_issue"), 1.0))};
    }
    const bool is_whole =
        caused.exact && (loops || step.work == nullptr) && attr.has(abi::flag::kExcludeKernel);
    return {caused.total(), is_whole ? caused.total() : Range::kAny};
  }
  const bool sees_scheduler = step.is_sampled() && !attr.has(abi::flag::kExcludeKernel);
  if (attr.is_software(abi::software::kContextSwitches))
    return {sees_scheduler ? step.work->blocks + step.work->preemptions : 0};
  if (attr.is_software(abi::software::kMigrations))
    return {sees_scheduler && follows_a_migration(subject_.model, step) ? 1U : 0U};
  if (!caused.exact || source == Source::kNothing) return {caused.total()};
  const bool faults = source == Source::kFault && step.work != nullptr;
  return {caused.total(),
          std::max(caused.total(), faults ? above(step.work->faults, caused.unseen) : 0)};
}

Row Ledger::counted(const Step& step) const {
  Range due = known_events(step);
  if (subject_.model.counts_strangers() && !caused_in(subject_.model, step).silent)
    due.most = Range::kAny;
  return with_allowances(subject_, against_, &step, {due, step.counted}, {cause::kOfCounts});
}

Row Ledger::printed(const Printed& count) const {
  constexpr uint64_t kLastDigitOfClock = 10'000;
  const Model& model = subject_.model;
  const Run& run = subject_.run();
  const bool is_clock = subject_.kind() == Kind::kClock;
  Range due = exactly(0);
  for (const Step& step : model.steps()) {
    const Caused caused = caused_in(model, step);
    Range own = counted(step).bounds();
    if (is_clock && !caused.tasks.empty()) own.least = step.delegates ? 0 : step.work->cpu_time;
    if (count.cpu && step.in_force.cpu != count.cpu) own.least = 0;
    if (count.tid)
      own.least = std::ranges::count(caused.tasks, *count.tid) * own.least /
                  std::max<size_t>(caused.tasks.size(), 1);
    due = {due.least + own.least, plus(due.most, own.most)};
  }
  const PerfSession& perf = *run.perf;
  if (model.has_reference() && !perf.starts_workload && !was_multiplexed(subject_, *run.reference))
    due.most = std::min(due.most, std::max(due.least, run.reference->value));
  // A task's clock cannot count for longer than its tasks and perf have lived.
  if (is_clock && !run.system_wide)
    due.most = std::min(due.most, perf.lifetime * (1 + model.tasks_started()));
  if (perf.repeats > 1 && count.is_mean)
    due = {due.least / perf.repeats, plus(due.most / perf.repeats, 1)};
  Row row{due, count.value};
  if (is_clock)
    row.allowances = {{"rounding", Basis::kLimit, count.rows * kLastDigitOfClock,
                       count.rows * kLastDigitOfClock}};
  const Span span{subject_, *this, against_, nullptr, row};
  row.allowances.push_back(cause::scaling(span, count.running_share));
  if (is_clock) row.allowances.push_back(cause::tolerance(span));
  return row;
}

Row Ledger::timed() const {
  const Row row{exactly(subject_.model.total(&Work::cpu_time)),
                subject_.final_reading().value_or(Reading{}).value};
  return with_allowances(subject_, against_, nullptr, row, {cause::kOfClockTime});
}

Range Ledger::events(const Step* step) const {
  const Model& model = subject_.model;
  const bool by_reference = against_ == Against::kReference && model.has_reference();
  if (step == nullptr && by_reference) {
    const Reading reference = subject_.run().reference.value_or(Reading{});
    const Reading own = subject_.final_reading().value_or(reference);
    if (!was_multiplexed(subject_, reference)) return exactly(reference.value);
    if (subject_.run().is_of_a_case()) return exactly(std::max(reference.value, own.value));
    // perf stat has scaled its count already.
    const bool is_scaled = subject_.run().recorded.count_is_of_another_run;
    return exactly(whole(real(own.value) * (is_scaled ? 1 : share(own.enabled, own.running))));
  }
  if (step == nullptr) {
    Range sum = exactly(0);
    for (const Step& each : model.steps()) {
      const Range more = drops_all_records(model, each) ? exactly(0) : events(&each);
      sum = {plus(sum.least, more.least), plus(sum.most, more.most)};
    }
    return sum;
  }
  if (against_ != Against::kKnownWork) {
    if (!step->in_force.enabled && !step->toggled_by_exec) return exactly(0);
    // s390's sampling facility also counts the entries of the mode that it does not sample.
    if (by_reference && !step->in_force.reference_on && subject_.run().least_period > 0 &&
        subject_.attr().has(abi::flag::kExcludeUser | abi::flag::kExcludeKernel))
      return {0, step->counted};
    if (!by_reference || step->toggled_by_exec || !step->in_force.reference_on)
      return exactly(step->counted);
    // A reference that was off the PMU at times gives only the least that occurred.
    const bool has_missed = was_multiplexed(subject_, subject_.run().reference.value_or(Reading{}));
    return exactly(std::max(step->counted_by_reference, has_missed ? step->counted : 0));
  }
  const Caused caused = caused_in(model, *step);
  if (subject_.kind() == Kind::kClock && !caused.silent) {
    const bool is_watched = !caused.tasks.empty() && !step->work->turn_time.empty();
    return {is_watched ? step->work->cpu_time : 0};
  }
  // On a whole CPU, the events of other tasks use up periods too.
  if (model.counts_strangers() && period(step) > 1 && !caused.silent) return {};
  return with_allowances(subject_, against_, step, {known_events(*step)}, {{cause::stray_events}})
      .bounds();
}

uint64_t Ledger::period(const Step* step) const {
  const Attr& attr = subject_.attr();
  // In frequency mode the adjuster is to find the period that gives the rate asked for.
  if (attr.has(abi::flag::kFreq) && subject_.kind() != Kind::kClock) {
    const uint64_t time = subject_.run().reference.value_or(Reading{}).enabled;
    return std::max<uint64_t>(whole(share(events().least, time) * 1e9 / real(attr.sample_period)),
                              1);
  }
  const bool is_as_asked = period_in_effect(attr) == attr.sample_period;
  if (!is_as_asked) return std::max<uint64_t>(period_in_effect(attr), 1);
  return std::max<uint64_t>(
      step != nullptr ? step->in_force.period : subject_.model.longest_period(), 1);
}

Range Ledger::overflows(const Step* step) const {
  const Range counted = events(step);
  const uint64_t each = period(step);
  const uint64_t limit =
      step != nullptr && step->work != nullptr && subject_.kind() == Kind::kHardware
          ? step->in_force.overflows_left
          : 0;
  if (limit > 0) return exactly(std::min(counted.least / each, limit));
  return {counted.least / each, counted.most == Range::kAny ? Range::kAny : counted.most / each};
}

uint64_t Ledger::samples(const Step* step) const {
  const EventCounts& records = subject_.tally.of(subject_.model.event(), step);
  if (against_ == Against::kKnownWork) return records.samples - records.of_strangers;
  // The reference can be opened on perf's command only when that has started.
  uint64_t at_start = 0;
  for (const Step& each : subject_.model.steps()) {
    if (step == nullptr && each.start_faults.value_or(0) > 0)
      at_start += subject_.tally.of(subject_.model.event(), &each).samples;
  }
  return records.samples - at_start;
}

Row Ledger::overflowed(const Step* step) const {
  const Row row{overflows(step), plus(samples(step), losses_in(subject_, step).credited)};
  return with_allowances(subject_, against_, step, row, {cause::kOfOverflows, cause::kOfLosses});
}

Row Ledger::written(const Step* step) const {
  if (step != nullptr &&
      (drops_all_records(subject_.model, *step) || caused_in(subject_.model, *step).silent))
    return {exactly(0), samples(step)};
  return with_allowances(subject_, against_, step, {overflows(step), samples(step)},
                         {cause::kOfOverflows, cause::kOfWriting});
}

Row Ledger::signalled() const {
  const uint64_t written = subject_.records().samples;
  Row row{exactly(plus(written, losses_in(subject_).credited)), subject_.model.signals()};
  // A task that exits can overflow after its last chance to take a signal.
  if (against_ == Against::kKnownWork) {
    uint64_t certain = 0;
    for (const Step& step : subject_.model.steps()) certain += this->written(&step).bounds().least;
    row.due.least = std::min(certain, written);
  }
  return with_allowances(subject_, against_, nullptr, row, {cause::kOfSignals});
}

/// The kernel wakes the reader at every wakeup_events samples, or whenever the ring's head passes
/// a multiple of the watermark.
uint64_t Ledger::wakeups(size_t steps) const {
  const Attr& owner = subject_.run().events[0].attr;
  const bool by_bytes = owner.has(abi::flag::kWatermark);
  uint64_t written = 0;
  for (const Step& step : subject_.model.steps().first(steps))
    written += by_bytes ? subject_.tally.rings(&step).bytes : subject_.tally.rings(&step).samples;
  return above(written, by_bytes ? 1 : 0) / std::max(owner.wakeup, 1U);
}

Row Ledger::woken() const {
  const Row row{exactly(wakeups(subject_.model.steps().size())), subject_.model.signals()};
  return with_allowances(subject_, Against::kReference, nullptr, row, {{cause::tolerance}});
}

Row Ledger::polled(const Step& poll) const {
  size_t until_last_poll = poll.index;
  while (until_last_poll > 0 && !subject_.model.steps()[until_last_poll - 1].woke)
    --until_last_poll;
  // A record that is written during the poll may come before its end or after.
  const auto is_due = [&](size_t steps) { return wakeups(steps) > wakeups(until_last_poll); };
  return {{is_due(poll.index) ? 1U : 0U, is_due(poll.index + 1) ? 1U : 0U},
          poll.woke.value_or(false) ? 1U : 0U};
}

Row Ledger::recorded(uint64_t due, uint64_t found) const {
  return with_allowances(subject_, against_, nullptr, {{due}, found}, {cause::kOfRecords});
}

}  // namespace pmucheck
