#include "oracle/examine/due.h"

#include "oracle/examine/batch_spread.h"
#include "oracle/examine/stalls.h"

namespace pmucheck {

std::string Due::text() const {
  return least == most ? grouped(least) : fmt::format("{} to {}", grouped(least), grouped(most));
}

bool Due::phase_lock_explains(uint64_t observed) const {
  if (observed < least) return observed + phase_locked >= least;
  return observed == 0 && expected > 0 && phase_locked >= expected;
}

Due overflows_due(const Subject& subject, Counted counted, uint64_t period,
                  std::span<const Step> steps) {
  period = std::max({period, subject.run().least_period, uint64_t{1}});
  const uint64_t count = counted.events;
  const uint64_t expected = count / period;
  const uint64_t allowed =
      whole(subject.limits["slack"] + (subject.limits["tolerance"] * real(expected)));
  const BatchSpread spread = batch_spread(subject, count, counted.own, period, counted.switches);
  Due due{expected, above(expected, allowed + spread.below), expected + allowed + spread.above};
  if (subject.kind() != Kind::kClock) return due;
  const auto seen_running = time_seen_sampled(subject, steps, period);
  due.phase_locked = expiries_phase_locked(subject, steps, count, period);
  due.stalls_unknown = !seen_running;
  due.least =
      above(due.least, expiries_in_stalls(subject, above(count, seen_running.value_or(0)), period));
  return due;
}

bool waits_for_a_counter(const Subject& subject) {
  const std::vector<Event>& events = subject.run().events;
  return std::ranges::any_of(events, [&](const Event& each) {
    return each.leader == events[subject.model.event()].leader &&
           kind_of(each.attr) == Kind::kHardware;
  });
}

bool was_multiplexed(const Subject& subject, const Reading& reading) {
  const uint64_t off = above(reading.enabled, reading.running);
  return off > 0 && real(off) > subject.limits["unscheduled_share"] * real(reading.enabled);
}

bool missed_events(const Subject& subject, const Check::Seen& seen) {
  const Reading own = subject.final_reading().value_or(Reading{});
  return subject.kind() == Kind::kHardware &&
         (seen.throttles > 0 || was_multiplexed(subject, own) ||
          was_multiplexed(subject, subject.run().reference.value_or(own)));
}

Due overflows_due(const Subject& subject, const Check::Seen& seen) {
  const Reading own = subject.final_reading().value_or(Reading{});
  const Reading count = missed_events(subject, seen) ? own : subject.run().reference.value_or(own);
  return overflows_due(subject, {count.value, own.value, subject.model.schedule_ins()},
                       subject.attr().sample_period, subject.model.steps());
}

std::vector<LimitSpec> with_due_limits(std::vector<LimitSpec> others) {
  others.push_back({"tolerance", LimitSpec::Unit::kShare,
                    "share by which the overflows may miss count / period"});
  others.push_back({"slack", LimitSpec::Unit::kCount, "and the number of overflows on top"});
  return with_batch_limits(others);
}

uint64_t signals_by_watermark(const Subject& subject, const Check::Seen& seen) {
  const Attr& attr = subject.attr();
  const uint64_t watermark =
      attr.has(abi::flag::kWatermark) ? attr.wakeup : subject.run().ring_bytes / 2;
  if (watermark == 0 || subject.run().signal == Signal::kSigtrap ||
      !subject.model.writes_side_band())
    return 0;
  return seen.bytes / watermark;
}

}  // namespace pmucheck
