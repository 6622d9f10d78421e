#include "oracle/ledger/tally.h"

namespace pmucheck {

Tally::Tally(const Run& run)
    : model_(run, 0), events_(run.events.size()), rings_by_step_(run.marks.size()) {
  for (OfEvent& event : events_) event.by_step.resize(run.marks.size());
  for (const Step& step : model_.steps()) {
    if (is_traced(model_.attr())) break;
    events_[0].filtered += events_[0].by_step[step.index].filtered =
        above(step.bpf.runs, step.bpf.kept);
  }
}

void Tally::expect_reference(size_t event) {
  events_[event].instances.emplace(model_.run().events[event].attr, model_.run().system_wide);
}

void Tally::count(uint64_t RingCounts::* what, uint64_t time, uint64_t number) {
  rings_.*what = plus(rings_.*what, number);
  if (!rings_by_step_.empty()) rings_by_step_[model_.step_at(time).index].*what += number;
}

void Tally::count(uint64_t EventCounts::* what, const Origin& record, uint64_t number) {
  OfEvent& event = events_[record.event];
  event.*what += number;
  if (!event.by_step.empty()) event.by_step[model_.step_at(record.time).index].*what += number;
}

void Tally::add(Samples samples) {
  const size_t number = samples.front().event;
  OfEvent& event = events_[number];
  const uint64_t period = period_in_effect(model_.run().events[number].attr);
  // These are kept in registers, since a file has millions of samples.
  uint64_t bytes = 0, largest = largest_, first = event.first_time, last = event.last_time;
  const Sample* before = nullptr;
  for (const Sample& sample : samples) {
    bytes += sample.size;
    largest = std::max<uint64_t>(largest, sample.size);
    first = std::min(first, sample.time);
    last = std::max(last, sample.time);
    if (before != nullptr && sample.id == before->id && sample.tid == before->tid &&
        (sample.period <= period || period == 0)) [[likely]]
      continue;
    before = &sample;
    if (!event.instances) continue;
    event.instances->of(sample) = true;
    if (sample.period > period && period > 0) event.periods_skipped += sample.period / period - 1;
  }
  largest_ = largest;
  event.first_time = first;
  event.last_time = last;
  if (!rings_by_step_.empty()) {
    for (const Sample& sample : samples) add_to_step(sample);
    return;
  }
  event.samples += samples.size();
  rings_.samples += samples.size();
  rings_.bytes += bytes;
}

void Tally::add_to_step(const Sample& sample) {
  count(&EventCounts::samples, sample);
  count(&RingCounts::samples, sample.time);
  count(&RingCounts::bytes, sample.time, sample.size);
  if ((sample.misc & abi::misc::kModeMask) == abi::misc::kKernel)
    count(&EventCounts::in_kernel, sample);
  if (sample.tid != model_.run().pid) count(&EventCounts::of_children, sample);
  if (model_.run().system_wide && !model_.may_be_of_workload(sample))
    count(&EventCounts::of_strangers, sample);
}

void Tally::add(const Throttle& throttle) {
  OfEvent& event = events_[throttle.event];
  event.last_time = std::max(event.last_time, throttle.time);
  event.unthrottles += throttle.stops ? 0 : 1;
  const auto open = throttled_.find(throttle.stream_id);
  if (throttle.stops == (open != throttled_.end()) && event.unpaired++ == 0) {
    event.first_unpaired = fmt::format(
        "at time {}, stream {} has {}", throttle.time, throttle.stream_id,
        throttle.stops ? "a second THROTTLE in a row" : "an UNTHROTTLE with no THROTTLE before it");
  }
  if (throttle.stops) {
    count(&EventCounts::throttles, throttle);
    if (model_.counts_strangers() && throttle.tid == 0)
      count(&EventCounts::idle_throttles, throttle);
    // perf_event_unthrottle() starts the event before it writes its record, so a burst of NMIs can
    // throttle it again in between.
    (open == throttled_.end() ? throttled_ : overtaking_)[throttle.stream_id] = throttle;
  } else if (open != throttled_.end()) {
    end_throttle(open->second, throttle.time);
    throttled_.erase(open);
    throttled_.insert(overtaking_.extract(throttle.stream_id));
  }
}

void Tally::end_throttle(const Throttle& throttle, uint64_t time) {
  if (model_.counts_strangers() && throttle.tid == 0 && model_.run().is_of_a_case()) return;
  OfEvent& event = events_[throttle.event];
  const uint64_t length = std::min(above(time, throttle.time), longest_throttle(model_.run()));
  event.throttled_time += length;
  if (event.by_step.empty()) return;
  // An event that stays on its CPU is still throttled when the next step begins.
  uint64_t end = throttle.time + length;
  const size_t first = model_.step_at(throttle.time).index;
  for (size_t i = model_.step_at(end).index; i > first; --i) {
    ++event.by_step[i].carried_throttles;
    event.by_step[i].throttled_time += above(end, model_.steps()[i].begin);
    end = model_.steps()[i].begin;
  }
  event.by_step[first].throttled_time += above(end, throttle.time);
}

void Tally::close() {
  for (const auto& [stream, throttle] : std::exchange(throttled_, {})) {
    const bool has_exited = last_exit_ >= events_[throttle.event].last_time;
    const uint64_t end_of_file = has_exited ? last_exit_ : UINT64_MAX;
    end_throttle(throttle, model_.steps().empty() ? end_of_file : model_.steps().back().end);
  }
}

void Tally::add(const Lost& lost) {
  if (!lost.only_samples) {
    count(&RingCounts::lost, lost.time, lost.count);
  } else if (lost.event < events_.size()) {
    OfEvent& event = events_[lost.event];
    (lost.filtered ? event.filtered : event.lost_samples) += lost.count;
  }
}

void Tally::add(const Task& task) {
  count(task.exits ? &RingCounts::exits : &RingCounts::forks, task.time);
  if (task.exits) last_exit_ = std::max(last_exit_, task.time);
}

void Tally::add(const Switch& change) {
  if (!change.out) count(&RingCounts::schedule_ins, change.time);
}

void Tally::add_size(const Origin& record) {
  count(&RingCounts::bytes, record.time, record.size);
  largest_ = std::max<uint64_t>(largest_, record.size);
}

}  // namespace pmucheck
