#include "oracle/examine/synthetic.h"
#include "tools/audit/audit.h"

namespace pmucheck {
namespace {

/// The share of a run that each excuse covers. It is above every gross loss of samples.
constexpr double kCovered = 0.3;

void add_records(Capture& capture, std::function<void(Sink&)> more) {
  capture.replay = [replay = capture.replay, more = std::move(more)](Sink& sink) {
    replay(sink);
    more(sink);
  };
}

void change_readings(Run& run, const std::function<void(Reading&)>& change) {
  for (Mark& mark : run.marks) std::ranges::for_each(mark.readings, change);
}

uint64_t end_of(const Run& run) { return run.marks.empty() ? 0 : run.marks.back().end; }

/// The kernel counts as lost just what the fault took away, by a read and by a LOST record.
void claim_a_loss(Capture& capture, uint64_t samples, uint64_t missing) {
  const uint64_t lost = missing > 0 ? missing : 1 + whole(kCovered * real(samples));
  if (!capture.run.marks.empty()) {
    auto& read = capture.run.marks.back().readings[0].lost;
    if (missing > 0 || read == 0) read = read.value_or(0) + lost;
  }
  add_records(capture, [lost, end = end_of(capture.run)](Sink& sink) {
    sink.on_lost({Synthetic::at(end), lost});
  });
}

void claimed_loss(Capture& capture, uint64_t samples, uint64_t missing) {
  // A run that really loses samples keeps the ring that it has.
  if (capture.run.ring_bytes == 0 &&
      capture.run.final_reading(0).value_or(Reading{}).lost.value_or(0) == 0)
    capture.run.ring_bytes = Draft::kUsualRingBytes;
  claim_a_loss(capture, samples, missing);
}

void small_ring(Capture& capture, uint64_t samples, uint64_t missing) {
  if (capture.run.ring_bytes == 0) capture.run.ring_bytes = Synthetic::kRecordSize;
  claim_a_loss(capture, samples, missing);
}

/// Throttle records cover a part of the run, at a rate limit that the samples are far below.
void throttle(Capture& capture, uint64_t /*samples*/, uint64_t /*missing*/) {
  Run& run = capture.run;
  if (run.max_sample_rate == 0) run.max_sample_rate = run.max_sample_rate_after = 100'000;
  add_records(capture, [end = end_of(run)](Sink& sink) {
    uint64_t time = whole((1 - kCovered) * real(end));
    do {
      sink.on_throttle({Synthetic::at(time), true});
      time = std::min(time + Synthetic::kTick, end);
      sink.on_throttle({Synthetic::at(time), false});
    } while (time < end);
  });
}

/// The event has not counted what it has not sampled, and was off for that time.
void rearming(Capture& capture, uint64_t samples, uint64_t missing) {
  capture.run.signal = Signal::kRearm;
  const double on = 1 - share(missing, samples);
  change_readings(capture.run, [&](Reading& reading) {
    for (uint64_t* each : {&reading.value, &reading.enabled, &reading.running})
      *each = whole(on * real(*each));
  });
}

/// A hypervisor takes the CPU from each workload. A clock counts that time, and has no sample of
/// it.
void stall(Capture& capture, uint64_t /*samples*/, uint64_t /*missing*/) {
  Run& run = capture.run;
  const bool counts_it = kind_of(run.events[0].attr) == Kind::kClock;
  for (Mark& mark : run.marks) {
    if (mark.work && !mark.work->turn_time.empty()) {
      const uint64_t stolen = whole(kCovered * real(mark.work->cpu_time));
      mark.work->turn_time.resize(40);
      mark.work->turn_time.back() = stolen;
      mark.work->cpu_time += stolen;
      run.stolen_at_most += stolen;
    }
    if (!counts_it) continue;
    for (Reading& reading : mark.readings) reading.value += run.stolen_at_most;
    if (mark.reference) mark.reference->value += run.stolen_at_most;
  }
  if (counts_it && run.reference) run.reference->value += run.stolen_at_most;
  if (run.stolen_at_most == 0) run.stolen_at_most = whole(kCovered * real(end_of(run)));
}

/// The event says that it had no counter for a part of its time.
void multiplexing(Capture& capture, uint64_t samples, uint64_t missing) {
  change_readings(capture.run, [&](Reading& reading) {
    if (reading.running <= reading.enabled)
      reading.enabled = whole(real(reading.enabled) / (1 - kCovered));
    reading.value = whole((1 - share(missing, samples)) * real(reading.value));
  });
}

}  // namespace

const std::vector<Excuse>& all_excuses() {
  static const std::vector<Excuse> excuses = {
      {"a claimed loss", claimed_loss}, {"a throttle", throttle}, {"a small ring", small_ring},
      {"re-arming", rearming},          {"a stall", stall},       {"multiplexing", multiplexing}};
  return excuses;
}

}  // namespace pmucheck
