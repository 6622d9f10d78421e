#include "base/clock.h"
#include "files/recording/summary.h"

namespace pmucheck {
namespace {

/// The time between two samples that an attr asks for; 0 if that follows the workload.
uint64_t asked_interval(const Attr& attr) {
  if (attr.has(abi::flag::kFreq)) return kSecond / std::max<uint64_t>(attr.sample_period, 1);
  return kind_of(attr) == Kind::kClock ? attr.sample_period : 0;
}

}  // namespace

EventAccount::EventAccount(const Run& run, size_t event, const Request& request, Tally& tally)
    : run_(run),
      event_(run.events[event]),
      request_(request),
      model_(run, event),
      subject_{model_, no_limits_, tally},
      longest_interval_(longest_throttle({}) + (2 * asked_interval(event_.attr))),
      intervals_(run.system_wide) {
  if (model_.has_reference()) tally.expect_reference(event);
}

void EventAccount::add(const Throttle& throttle) {
  throttles_next_ = throttle.stops;
  const uint64_t time = subject_.records().throttled_time;
  timeline_.add(throttle.time, Timeline::kThrottled, time - std::exchange(throttled_so_far_, time));
}

void EventAccount::add(const Lost& lost) {
  if (lost.filtered) return;
  lost_in_rings_ += lost.only_samples ? 0 : lost.count;
  timeline_.add(lost.time, Timeline::kLost, lost.count);
}

/// LOST records also count what other events have lost in the same ring.
uint64_t EventAccount::lost() const {
  uint64_t of_others = 0;
  for (size_t event = 0; event < run_.events.size(); ++event)
    of_others += event == model_.event() ? 0 : subject_.tally.of(event).lost_samples;
  return std::max(above(lost_in_rings_, of_others), subject_.records().lost_samples);
}

uint64_t EventAccount::overflows() const {
  return subject_.records().samples + lost() + subject_.records().filtered;
}

/// A task's event on one CPU is also enabled, and not running, while the task is on another.
void EventAccount::note_waiting(const Sample& sample) {
  constexpr size_t kMostIds = 1 << 16;
  if (kind_of(event_.attr) != Kind::kHardware || !run_.system_wide || waiting_.size() > kMostIds)
    return;
  Waiting& last = waiting_[sample.id];
  if (sample.enabled > last.enabled) last = {sample.waited, sample.enabled};
}

std::optional<EventAccount::Waiting> EventAccount::multiplexed() const {
  if (kind_of(event_.attr) != Kind::kHardware) return Waiting{};
  if (const auto& count = run_.reference;
      model_.has_reference() && !run_.recorded.count_is_of_another_run)
    return Waiting{model_.time_off(*count), model_.time_off(*count) + count->running};
  if (!run_.system_wide || !event_.attr.samples(abi::sample::kRead) ||
      (event_.attr.read_format & abi::format::kTimeRunning) == 0)
    return std::nullopt;
  Waiting all;
  for (const auto& [id, each] : waiting_)
    all = {all.waited + each.waited, all.enabled + each.enabled};
  return all;
}

std::optional<uint64_t> EventAccount::due() const {
  const Attr& attr = event_.attr;
  const Recorded& recorded = run_.recorded;
  const bool counts_a_weight =
      period_in_effect(attr) == 0 || subject_.records().periods_skipped > 0;
  const bool misses_children = recorded.count_is_of_another_run && !model_.follows_children();
  if (!model_.has_reference() || !recorded.count_misfit.empty() || misses_children ||
      (kind_of(attr) == Kind::kSoftware && counts_a_weight))
    return std::nullopt;
  return Ledger(subject_).written().due.least;
}

/// Other events keep to their frequency by the wall clock, whether their task runs or not.
bool EventAccount::knows_cpu_time() const {
  return model_.has_reference() && run_.reference->enabled > 0 &&
         !run_.recorded.count_is_of_another_run && !run_.system_wide &&
         kind_of(event_.attr) != Kind::kSoftware;
}

/// Intervals alone do not tell a task that was preempted for a while from one that ran.
EventAccount::Rate EventAccount::rate_achieved() const {
  constexpr uint64_t kLeastIntervals = 30;
  const Tally::OfEvent& records = subject_.records();
  if (event_.attr.is_software(abi::software::kBpfOutput) || records.samples <= kLeastIntervals)
    return {};
  if (const Reading count = run_.reference.value_or(Reading{}); knows_cpu_time())
    return {1e9 * share(records.samples, count.running + model_.time_off(count))};
  // An event that follows the workload can come in bursts, and its gaps are a part of its rate.
  if (asked_interval(event_.attr) == 0) {
    const uint64_t span = above(records.last_time, records.first_time);
    return span == 0 ? Rate{} : Rate{1e9 * share(records.samples - 1, span)};
  }
  if (busy_intervals_ < kLeastIntervals) return {};
  return {1e9 * share(busy_intervals_, busy_time_), true};
}

JsonValue EventAccount::json() const {
  const Attr& attr = event_.attr;
  const bool by_frequency = attr.has(abi::flag::kFreq);
  const uint64_t interval = asked_interval(attr);
  const double asked = by_frequency ? real(attr.sample_period) : share(kSecond, interval);
  const auto waiting = multiplexed();
  const Rate rate = rate_achieved();
  return {{"event", event_.name},
          {"samples", subject_.records().samples},
          {"lost", lost()},
          {"due", due()},
          {"throttles", subject_.records().throttles},
          {"throttled_ns", subject_.records().throttled_time},
          {"multiplexed_ns", waiting ? JsonValue(waiting->waited) : JsonValue()},
          {"period", by_frequency ? JsonValue() : JsonValue(period_in_effect(attr))},
          {"rate_asked", asked > 0 ? JsonValue(asked) : JsonValue()},
          {"rate_achieved", rate.hertz},
          {"rate_over", knows_cpu_time() ? "cpu-time" : "wall-time"},
          {"rate_gap_ns", rate.leaves_out_gaps ? JsonValue(longest_interval_) : JsonValue()},
          {"timeline", timeline_.json()}};
}

}  // namespace pmucheck
