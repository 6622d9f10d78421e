#include "oracle/checks/known_work/samples.h"

#include <cmath>

#include "abi/records/decoder.h"
#include "oracle/examine/due.h"
#include "oracle/examine/stalls.h"

namespace pmucheck {

KnownSamples::KnownSamples(const Subject& subject, std::string event, Mismatches& found)
    : subject_(subject),
      model_(subject.model),
      event_(std::move(event)),
      found_(found),
      period_(subject.attr().sample_period),
      tallies_(model_.steps().size()) {
  // With PERIOD in its samples, an event that counts by one samples every time.
  if (period_ > 0 && subject.kind() == Kind::kSoftware &&
      subject.attr().samples(abi::sample::kPeriod))
    period_ = 1;
}

std::string KnownSamples::where(const Step& step) const {
  return fmt::format("in {}, {}:", step.description, event_);
}

void KnownSamples::add(const Sample& sample) {
  const Step& step = model_.step_at(sample.time);
  Tally& tally = tallies_[step.index];
  tally.bytes += sample.size;
  const auto wrong = [&](const char* shape, auto describe) {
    found_.add(shape, [&] { return where(step) + describe(); });
  };
  const std::vector<uint64_t>& ids = model_.run().events[model_.event()].ids;
  if (std::ranges::count(ids, sample.id) == 0)
    wrong("wrong-id", [&] {
      return fmt::format(" a sample has the id {}, where IOC_ID gave {}", sample.id, ids.at(0));
    });
  if (model_.run().system_wide && sample.tid == kReaped) return;
  const bool ours = model_.cpus_of(sample.tid, sample.time).has_value() ||
                    (step.execs && !counts_strangers(model_.run()));
  if (ours ? model_.process_of(sample.tid).value_or(sample.pid) != sample.pid
           : !counts_strangers(model_.run()))
    wrong("wrong-task", [&] {
      return fmt::format(" a sample has pid {} and tid {}, and no task of the workload has both",
                         sample.pid, sample.tid);
    });
  if (sample.tid == 0 && model_.run().sees_every_pid &&
      subject_.attr().has(abi::flag::kExcludeIdle))
    wrong("wrong-task", [] { return " a sample is of the idle task, which is excluded"; });
  if (!ours) return;
  ++tally.own;
  if (sample.tid != model_.run().pid) children_sampled_.insert(sample.tid);
  has_other_stream_ = has_other_stream_ || sample.stream_id != sample.id;
  ++tally.by_task[sample.tid];
  if (sample.counts.empty() || model_.follows_children() || model_.event() != 0 ||
      !step.is_sampled())
    return;
  const Reading before = model_.reading_before(step);
  const uint64_t value = sample.counts[0].value;
  if (!Bounds{before.value, step.reading.value}.holds(value) ||
      !Bounds{before.enabled, step.reading.enabled}.holds(sample.enabled) || sample.waited > 0) {
    wrong("wrong-read", [&] {
      return fmt::format(
          " a sample has the count {} at time_enabled {}, of which it waited {}; read(2) went from "
          "{} at {} to {} at {}",
          value, sample.enabled, sample.waited, before.value, before.enabled, step.reading.value,
          step.reading.enabled);
    });
  }
}

void KnownSamples::add(const RawRecord& record) {
  tallies_[model_.step_at(record.time).index].bytes += record.size;
  Cursor in(record.fields, record.order, "a side-band record");
  if (record.type == abi::record::kLost) {
    in.u64();
    lost_by_records_ += in.u64();
  }
  // An idle CPU has no tick to renew its budget, so its clock is throttled at any rate.
  if (record.type == abi::record::kThrottle)
    ++(counts_strangers(model_.run()) && record.tid == 0 ? idle_throttles_ : throttles_);
  if (record.type != abi::record::kRead || record.event != model_.event()) return;
  in.u32();
  const uint32_t tid = in.u32();
  std::vector<Count> counts;
  decode_read(in, subject_.attr().read_format, counts);
  read_at_exit_[tid] += counts.empty() ? 0 : counts[0].value;
}

Bounds KnownSamples::samples_due(const Step& step, const Caused& caused) {
  if (caused.silent) return {0, 0};
  if (subject_.kind() == Kind::kClock) {
    if (!step.is_sampled() || caused.tasks.empty() || step.work->turn_time.empty()) return {};
    const uint64_t switches = 1 + step.work->blocks + step.work->preemptions;
    const Due due = overflows_due(subject_, {step.work->cpu_time, step.work->cpu_time, switches},
                                  period_, {&step, 1});
    // A CPU's timer goes on while the task is away, so each stay has an expiry more or less by
    // chance.
    const double by_chance = model_.run().system_wide
                                 ? subject_.limits["stall_sigmas"] * std::sqrt(real(switches)) / 2
                                 : 0;
    const uint64_t until_tick =
        std::min(idle_throttles_, 1 + step.work->blocks) * (1 + (model_.run().tick / period_));
    const uint64_t least =
        above(due.least, due.phase_locked + until_tick + whole(std::ceil(by_chance)));
    if (real(least) <= subject_.limits["least_certain"] * real(due.expected)) {
      doubt_ = undecided(
          fmt::format(
              "{} the workload stalled so much that only {} of {} expected samples can be required",
              where(step), least, due.expected),
          "run on a quieter machine, or with a period that is not round");
    }
    return {least};
  }
  const Bounds events = events_due_in(subject_, step, caused);
  if (period_ == 1) return events;
  if (counts_strangers(model_.run())) return {};
  // Each instance carries a part of a period into the step, and out of it.
  const uint64_t instances = model_.run().events[0].ids.size() *
                             (model_.follows_children() ? 1 + model_.tasks_started() : 1);
  return {above(events.least / period_, instances - 1),
          events.most == Bounds::kUnknown || events.most == 0
              ? events.most
              : (events.most / period_) + instances};
}

void KnownSamples::judge_tasks(const Step& step, const Caused& caused, const Bounds& due) {
  Tally& tally = tallies_[step.index];
  found_.unless(due.holds(tally.own), tally.own < due.least ? "samples-short" : "samples-excess",
                "{} {} samples, where {} are due", where(step), grouped(tally.own), due.text());
  // The kernel swaps the events of two tasks that inherited them, with what is left of their
  // periods.
  if (period_ != 1 || step.in_force.overflows_left > 0 || tally.own < due.least || due.least == 0)
    return;
  for (const uint32_t tid : caused.tasks) {
    found_.unless(tally.by_task[tid] >= caused.by_each, "wrong-task",
                  "{} task {} caused {} events, and {} samples have its tid", where(step), tid,
                  grouped(caused.by_each), grouped(tally.by_task[tid]));
  }
}

void KnownSamples::judge_losses(const Check::Seen& seen, const Bounds& paused, uint64_t announced) {
  if (model_.run().events.size() > 1 && paused.most > 0) return;
  const auto read = subject_.final_reading().value_or(Reading{}).lost;
  const uint64_t lost = model_.follows_children() ? seen.lost : read.value_or(seen.lost);
  found_.unless(seen.lost <= paused.most &&
                    (lost >= paused.least || !read || model_.follows_children()) &&
                    lost_by_records_ >= announced,
                "wrong-losses",
                "{} lost {} samples by a read and {} by LOST records; the ring had room, and was "
                "paused for {}",
                event_, grouped(lost), grouped(lost_by_records_), paused.text());
}

void KnownSamples::judge_polls() {
  const Attr& owner = model_.run().events[0].attr;
  if (!owner.has(abi::flag::kWatermark) || model_.run().events[0].ids.size() > 1) return;
  uint64_t bytes = 0;
  for (const Step& step : model_.steps()) {
    bytes += tallies_[step.index].bytes;
    if (!step.woke) continue;
    found_.unless(*step.woke || bytes <= uint64_t{2} * owner.wakeup, "no-wakeup",
                  "{} {} bytes have not woken the ring's owner, whose watermark is {}", where(step),
                  grouped(bytes), owner.wakeup);
    bytes = 0;
  }
}

void KnownSamples::judge_exits() {
  // The event that was opened writes no READ record, and a swap can hand it to one child.
  bool may_lack = true;
  for (const Step& step : model_.steps()) {
    const Caused caused = caused_in(model_, step);
    if (!step.delegates || step.work->tasks_stay || caused.by_each == 0 ||
        step.in_force.drops_records())
      continue;
    const Bounds all = events_due_in(subject_, step, caused);
    const Bounds due{caused.by_each, all.most == Bounds::kUnknown
                                         ? all.most
                                         : all.most - caused.total() + caused.by_each};
    for (const uint32_t tid : caused.tasks) {
      const auto read = read_at_exit_.find(tid);
      if (read == read_at_exit_.end()) {
        found_.unless(std::exchange(may_lack, false), "no-read-record",
                      "{} task {} exited without a READ record", where(step), tid);
      } else {
        found_.unless(due.holds(read->second), "wrong-read",
                      "{} the READ records of task {} have {}, where {} are due", where(step), tid,
                      grouped(read->second), due.text());
      }
    }
  }
}

uint64_t KnownSamples::judge(const Check::Seen& seen) {
  if (period_ == 0) return 0;
  const uint64_t room = model_.run().ring_bytes;
  uint64_t unread = 0;
  for (const Step& step : model_.steps()) {
    unread = step.drains ? 0 : unread + tallies_[step.index].bytes;
    // Other events share the ring, and their samples are not tallied by step.
    if (model_.run().events.size() > 1) unread = seen.bytes;
    // The last losses show only in a read, which an old kernel lacks and a child can hide.
    // A sample can also be larger than the whole ring.
    const uint64_t largest = std::max<uint64_t>(seen.largest, subject_.attr().sample_stack_user);
    const bool is_full =
        (seen.lost > 0 && unread * 2 >= room) || (room > 0 && unread + (2 * largest) > room);
    if (throttles_ > 0 || is_full) {
      doubt_ = undecided(fmt::format("{} the ring was full, or the event throttled", where(step)),
                         "use a longer period, or more 'ring_pages'");
      return 0;
    }
  }
  uint64_t total = 0;
  uint64_t announced = 0;  // a LOST record comes with the next record that is written
  Bounds paused{0, 0};
  for (const Step& step : model_.steps()) {
    const Caused caused = caused_in(model_, step);
    const InForce& before = model_.in_force_before(step);
    Bounds due = samples_due(step, caused);
    if (step.in_force.paused || before.paused) {
      // Side-band records are lost too, and counted with the samples.
      const bool unknown = std::max(due.most, paused.most) == Bounds::kUnknown ||
                           counts_strangers(model_.run()) ||
                           Model(model_.run(), 0).writes_side_band();
      paused = {paused.least + due.least, unknown ? Bounds::kUnknown : paused.most + due.most};
    }
    if ((step.in_force.paused && before.paused) || (step.in_force.detached && before.detached))
      due = {0, 0};
    judge_tasks(step, caused, due);
    if (due.least > 0 && model_.run().events[0].ids.size() == 1) announced = paused.least;
    total += due.least;
  }
  judge_losses(seen, paused, announced);
  judge_polls();
  // Swaps can hand the first instance on, but it ends with the first task that exits with it.
  found_.unless(!subject_.attr().samples(abi::sample::kStreamId) ||
                    !subject_.attr().has(abi::flag::kInherit) || children_sampled_.size() < 4 ||
                    has_other_stream_,
                "wrong-id",
                "the samples of {} children all have the stream_id of their parent's event",
                children_sampled_.size());
  if (subject_.attr().has(abi::flag::kInheritStat) && !model_.run().system_wide) judge_exits();
  return total;
}

}  // namespace pmucheck
