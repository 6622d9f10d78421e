#include "abi/records/decoder.h"
#include "oracle/checks/known_work/parts.h"

namespace pmucheck {

KnownSamples::KnownSamples(const Subject& subject, std::string event, Mismatches& found)
    : subject_(subject),
      model_(subject.model),
      ledger_(subject, Against::kKnownWork),
      event_(std::move(event)),
      found_(found),
      by_task_(model_.steps().size()) {}

std::string KnownSamples::where(const Step& step) const {
  return fmt::format("in {}, {}:", step.description, event_);
}

void KnownSamples::add(const Sample& sample) {
  const Step& step = model_.step_at(sample.time);
  const auto wrong = [&](const char* shape, auto describe) {
    found_.add(shape, [&] { return where(step) + describe(); });
  };
  const std::vector<uint64_t>& ids = model_.run().events[model_.event()].ids;
  if (subject_.attr().samples(abi::sample::kId | abi::sample::kIdentifier) &&
      std::ranges::count(ids, sample.id) == 0)
    wrong("wrong-id", [&] {
      return fmt::format(" a sample has the id {}, where IOC_ID gave {}", sample.id, ids.at(0));
    });
  if (model_.run().system_wide && sample.tid == kReaped) return;
  const bool ours = model_.may_be_of_workload(sample);
  if (ours ? model_.process_of(sample.tid).value_or(sample.pid) != sample.pid
           : !model_.counts_strangers())
    wrong("wrong-task", [&] {
      return fmt::format(" a sample has pid {} and tid {}, and no task of the workload has both",
                         sample.pid, sample.tid);
    });
  if (sample.tid == 0 && model_.run().sees_every_pid &&
      subject_.attr().has(abi::flag::kExcludeIdle))
    wrong("wrong-task", [] { return " a sample is of the idle task, which is excluded"; });
  if (!ours) return;
  if (sample.tid != model_.run().pid) children_sampled_.insert(sample.tid);
  has_other_stream_ = has_other_stream_ || sample.stream_id != sample.id;
  ++by_task_[step.index][sample.tid];
  if (sample.counts.empty() || model_.follows_children() || model_.event() != 0 ||
      !step.is_sampled() || !subject_.final_reading())
    return;
  const Reading before = model_.reading_before(step);
  const uint64_t value = sample.counts[0].value;
  if (!Range{before.value, step.reading.value}.holds(value) ||
      !Range{before.enabled, step.reading.enabled}.holds(sample.enabled) || sample.waited > 0) {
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
  if (record.type != abi::record::kRead || record.event != model_.event()) return;
  Cursor in(record.fields, record.order, "a side-band record");
  in.u32();
  const uint32_t tid = in.u32();
  std::vector<Count> counts;
  decode_read(in, subject_.attr().read_format, counts);
  read_at_exit_[tid] += counts.empty() ? 0 : counts[0].value;
}

uint64_t KnownSamples::judge_step(const Step& step) {
  const Row row = ledger_.written(&step);
  const Settlement settled = settle(row);
  found_.add(settled,
             symptom_in(settled.is_short ? "samples-short" : "samples-excess", model_, step),
             fmt::format("{} {} samples, where {} are due{}", where(step), grouped(row.seen),
                         row.bounds().text(), disbelieved_claims(subject_)));
  // The kernel swaps the events of two tasks that inherited them, with what is left of their
  // periods, so only at a period of 1 does each task have its own samples.
  if (ledger_.period(&step) == 1 && step.in_force.overflows_left == 0 && !settled.is_short &&
      row.due.least > 0) {
    const Caused caused = caused_in(model_, step);
    for (const uint32_t tid : caused.tasks) {
      // The other tasks' stray events can make up for what one task has lost.
      found_.add(
          settle(ledger_.recorded(caused.by_each, by_task_[step.index][tid])), "wrong-task",
          fmt::format("{} task {} caused {} events, and {} samples have its tid", where(step), tid,
                      grouped(caused.by_each), grouped(by_task_[step.index][tid])));
    }
  }
  if (step.woke && model_.run().events[0].attr.has(abi::flag::kWatermark) &&
      subject_.event().ids.size() == 1) {
    found_.unless(!settle(ledger_.polled(step)).is_short, "no-wakeup",
                  "{} the ring has passed its watermark of {} bytes, and its owner was not woken",
                  where(step), model_.run().events[0].attr.wakeup);
  }
  return row.bounds().least;
}

/// A paused ring counts each record as lost, and a ring that has room counts none.
void KnownSamples::judge_losses() {
  Range paused{0, 0};
  uint64_t announced = 0;  // A LOST record comes with the next record that is written.
  uint64_t late = 0;       // Some kernels count the expiries that a late timer skips as lost.
  for (const Step& step : model_.steps()) {
    const Row row = ledger_.overflowed(&step);
    const Range due = row.bounds();
    if (step.in_force.paused || model_.in_force_before(step).paused) {
      paused = {paused.least + due.least, plus(paused.most, due.most)};
    } else if (due.least > 0 && !step.in_force.detached && subject_.event().ids.size() == 1) {
      announced = paused.least;
    }
    if (subject_.kind() == Kind::kClock)
      late += row.due.least > 0 ? row.due.least - due.least : step.counted / ledger_.period(&step);
  }
  if (paused.most > 0 && model_.run().events.size() > 1) return;
  // The records of other tasks and side-band records are lost too, and counted with the samples.
  const bool has_others = model_.counts_strangers() || Model(model_.run(), 0).writes_side_band();
  const Losses losses = losses_in(subject_);
  if (losses.ring_was_full || (paused.most > 0 && has_others)) paused.most = Range::kAny;
  const auto read =
      model_.follows_children() ? std::nullopt : subject_.final_reading().value_or(Reading{}).lost;
  found_.unless(losses.claimed <= plus(std::min(losses.credited, paused.most), late) &&
                    read.value_or(paused.least) >= paused.least &&
                    subject_.tally.rings().lost >= announced,
                "wrong-losses",
                "{} lost {} samples by a read and {} by LOST records; the ring had room, and was "
                "paused for {}",
                event_, grouped(read.value_or(losses.claimed)),
                grouped(subject_.tally.rings().lost), paused.text());
}

void KnownSamples::judge_exits() {
  uint64_t exited = 0;
  Strings without_record;
  for (const Step& step : model_.steps()) {
    const Caused caused = caused_in(model_, step);
    if (!step.delegates || step.work->tasks_stay || caused.by_each == 0 ||
        step.in_force.drops_records())
      continue;
    const uint64_t most = ledger_.counted(step).bounds().most;
    const Range due{caused.by_each,
                    most == Range::kAny ? most : most - caused.total() + caused.by_each};
    for (const uint32_t tid : caused.tasks) {
      ++exited;
      if (const auto read = read_at_exit_.find(tid); read == read_at_exit_.end()) {
        without_record.push_back(
            fmt::format("{} task {} exited without a READ record", where(step), tid));
      } else if (!losses_in(subject_, &step).ring_was_full || read->second > due.most) {
        found_.unless(due.holds(read->second), "wrong-read",
                      "{} the READ records of task {} have {}, where {} are due", where(step), tid,
                      grouped(read->second), due.text());
      }
    }
  }
  // The event that was opened writes no READ record, and a swap can hand it to one child.
  if (without_record.empty()) return;
  found_.add(settle(ledger_.recorded(exited - 1, exited - without_record.size())),
             {"no-read-record", sign_if(read_at_exit_.empty(), "none-written")},
             without_record.back());
}

uint64_t KnownSamples::judge() {
  if (subject_.attr().sample_period == 0) return 0;
  uint64_t total = 0;
  for (const Step& step : model_.steps()) total += judge_step(step);
  judge_losses();
  // At a switch between two tasks with the same events the kernel swaps them, so a child can run
  // with its parent's event. That event ends when a child exits with it, so not many can.
  constexpr size_t kTooManyForSwaps = 4;
  found_.unless(!subject_.attr().samples(abi::sample::kStreamId) || !model_.is_inherited() ||
                    children_sampled_.size() < kTooManyForSwaps || has_other_stream_,
                "wrong-id",
                "the samples of {} children all have the stream_id of their parent's event",
                children_sampled_.size());
  if (subject_.attr().has(abi::flag::kInheritStat) && !model_.run().system_wide &&
      !model_.run().perf)
    judge_exits();
  return total;
}

}  // namespace pmucheck
