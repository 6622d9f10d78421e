#include "oracle/ledger/claims.h"

#include <cmath>

namespace pmucheck {
namespace {

/// The record that did not fit can be larger than any that did.
uint64_t largest_possible_record(const Subject& subject) {
  constexpr uint64_t kPathOrChain = 4096;
  uint64_t largest = subject.tally.largest_record();
  for (const Event& event : subject.run().events) {
    const bool varies = event.attr.samples(abi::sample::kCallchain | abi::sample::kRaw) ||
                        event.attr.has(abi::flag::kMmap | abi::flag::kMmapData);
    largest = std::max(largest, event.attr.sample_stack_user + (varies ? kPathOrChain : 0));
  }
  return largest;
}

/// A ring cannot have held more than was written since the last drain, nor than the reader found.
bool can_have_been_full(const Subject& subject, const Step* step) {
  uint64_t held = subject.tally.rings(step).bytes;
  if (step != nullptr) {
    for (size_t i = step->index; i > 0 && !subject.model.steps()[i - 1].drains; --i)
      held += subject.tally.rings(&subject.model.steps()[i - 1]).bytes;
    held = std::min(held, step->fullest_ring.value_or(held));
  }
  // After a loss, a record needs room for a LOST record before it too.
  return held + (3 * largest_possible_record(subject)) >= subject.run().ring_bytes;
}

/// A group read of an inherited event can give a child's lost count, which is 0.
bool reads_count_losses(const Subject& subject) {
  return subject.final_reading().value_or(Reading{}).lost && !subject.model.is_inherited();
}

}  // namespace

Losses losses_in(const Subject& subject, const Step* only) {
  const Model& model = subject.model;
  // perf repeats a ring's losses as LOST_SAMPLES when it ends, so the claims are not added up.
  uint64_t claimed = std::max(subject.tally.rings().lost, subject.records().lost_samples);
  for (const Step& step : model.steps()) claimed = std::max(claimed, step.reading.lost.value_or(0));
  if (model.steps().empty()) return {claimed, can_have_been_full(subject, nullptr) ? claimed : 0};

  const bool by_step = reads_count_losses(subject);
  Losses all{claimed};
  uint64_t with_room = 0;
  for (const Step& step : only != nullptr ? std::span(only, 1) : model.steps()) {
    const bool is_full = can_have_been_full(subject, &step);
    const bool is_paused = step.in_force.paused || model.in_force_before(step).paused;
    const uint64_t rise =
        above(step.reading.lost.value_or(0), model.reading_before(step).lost.value_or(0));
    if (by_step && only != nullptr) all.claimed = rise;
    if (is_full || is_paused) all.credited = all.claimed;
    if (by_step && !is_full && !is_paused) with_room += rise;
    all.ring_was_full = all.ring_was_full || is_full;
  }
  // When perf ends, it reads the last losses and writes them as LOST_SAMPLES.
  const bool perf_read_them =
      subject.run().perf && (subject.attr().read_format & abi::format::kLost) != 0;
  all.may_hide_more =
      all.ring_was_full && !by_step && !perf_read_them && subject.run().ring_bytes > 0;
  all.credited = above(all.credited, with_room);
  return all;
}

uint64_t budget_of_tick(const Run& run) {
  const uint64_t rate = std::min(run.max_sample_rate, run.max_sample_rate_after);
  return run.tick == 0 ? 0 : whole(std::ceil(real(rate) / std::round(1e9 / real(run.tick))));
}

Throttles throttles_in(const Subject& subject, const Step* step) {
  // perf_event_throttle_group() stops a whole group, and writes records for its leader alone.
  const bool is_told_by_leader = subject.run().is_of_a_case() && subject.records().throttles == 0;
  const size_t event = is_told_by_leader ? subject.event().leader : subject.model.event();
  const EventCounts& claimed = subject.tally.of(event, step);
  const uint64_t throttles = claimed.throttles + claimed.carried_throttles;
  // perf_swevent_overflow() can throttle only a second overflow of one and the same event.
  const bool counts_by_one = subject.kind() == Kind::kSoftware &&
                             subject.model.has_fixed_period() &&
                             (subject.attr().type != abi::type::kTracepoint ||
                              source_of(subject.event()) == Source::kSyscall);
  if (throttles == 0 || counts_by_one) return {};
  const uint64_t overflows =
      subject.tally.rings().samples + losses_in(subject).credited + subject.records().filtered;
  const uint64_t possible =
      overflows / std::max<uint64_t>(above(budget_of_tick(subject.run()), 1), 1);
  const double credit = std::min(share(possible, subject.tally.of(event).throttles), 1.0);
  return {whole(std::ceil(credit * real(throttles - claimed.idle_throttles))),
          whole(credit * real(claimed.throttled_time))};
}

bool waits_for_a_counter(const Subject& subject) {
  return std::ranges::any_of(subject.run().events, [&](const Event& each) {
    return each.leader == subject.event().leader && kind_of(each.attr) == Kind::kHardware;
  });
}

bool was_multiplexed(const Subject& subject, const Reading& reading) {
  const uint64_t off = subject.model.time_off(reading);
  return off > 0 && waits_for_a_counter(subject) &&
         real(off) > subject.limits.or_zero("unscheduled_share") * real(off + reading.running);
}

}  // namespace pmucheck
