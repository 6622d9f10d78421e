// Programs on when a PMU's interrupts come, and on what the kernel does if they come too often.

#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include <sstream>

#include "live/tries/own_event.h"
#include "oracle/numbers.h"
#include "scenario/workloads/cpu.h"
#include "scenario/workloads/repeat.h"

namespace pmucheck {
namespace {

/// The period is so short that interrupts come more than a period late.
Ending sample_after_flood(const Attempt& attempt) {
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  const Workload calls{"syscalls", {{"ms", 10}, {"ticks", 5}}};
  event.enable();
  work_here(calls);
  if (event.take_samples().empty()) return Ending::untried();
  return Ending::found(event.samples_over(calls).size(), "the number of samples after a flood");
}

/// The task polls while the event runs, so no context switch has drained what the PMU holds.
Ending poll_running(const Attempt& attempt) {
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  event.enable();
  work_here({"loop", {{"count", attempt.setting("value", 500'000)}}});
  pollfd watched{event.fd(), POLLIN, 0};
  const bool woke = poll(&watched, 1, 0) > 0;
  event.disable();
  const uint64_t samples = event.take_samples().size();
  if (samples < 3 * uint64_t{attempt.attr.wakeup}) return Ending::untried();
  return woke ? Ending{}
              : Ending::wrong(fmt::format("poll(2) does not wake after {} samples", samples));
}

long context_switches() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw + usage.ru_nivcsw;
}

/// A context switch drains the PMU's buffer too, so this waits for a loop that has none.
Ending count_undrained(const Attempt& attempt) {
  constexpr uint64_t kLeastSamples = 8;
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  for (int turn = 0; turn < 20; ++turn) {
    const uint64_t before = event.reading().value;
    const long switches = context_switches();
    event.enable();
    run_loop(attempt.setting("value"));
    const uint64_t early = event.take_bytes().size();
    event.disable();
    const uint64_t all = early + event.take_bytes().size();
    if (context_switches() == switches && all > 0 &&
        event.reading().value - before >= kLeastSamples * attempt.attr.sample_period)
      return Ending::found(100 * early / all,
                           "the percentage of the records that come before the stop");
  }
  return Ending::untried();
}

uint64_t interrupts_in_row(const std::string& name) {
  uint64_t sum = 0;
  for (const std::string& line : kernel_lines("/proc/interrupts")) {
    std::istringstream words(line);
    std::string first;
    words >> first;
    for (uint64_t count = 0; first == name + ":" && words >> count;) sum += count;
  }
  return sum;
}

/// The call's text names a row of /proc/interrupts.
Ending count_interrupts(const Attempt& attempt) {
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  const uint64_t before = interrupts_in_row(attempt.call.text);
  const uint64_t samples = event.samples_over(Workload{"brstack", {{"ms", 10}}}).size();
  if (samples == 0) return Ending::untried();
  return Ending::found(100 * (interrupts_in_row(attempt.call.text) - before) / samples,
                       "the rise of that row of /proc/interrupts, in percent of the samples,");
}

Ending count_throttles(const Attempt& attempt) {
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  event.enable();
  work_here({"brstack", {{"ms", 10}, {"ticks", 5}}});
  event.disable();
  if (event.reading().running == 0) return Ending::untried();
  return Ending::found(records_of(abi::record::kThrottle, event.take_records()),
                       "the number of THROTTLE records");
}

/// Spins until the ring has a record of this type. With `is_last`, no UNTHROTTLE may follow it.
bool await_record(OwnEvent& event, uint32_t type, bool is_last = false) {
  constexpr uint64_t kPatience = 300'000'000;
  for (const uint64_t deadline = now() + kPatience; now() < deadline; run_loop(5000)) {
    const OwnEvent::Records records = event.take_records();
    if (records_of(type, records) > (is_last ? records_of(abi::record::kUnthrottle, records) : 0))
      return true;
  }
  return false;
}

/// The task keeps its CPU, so it is the tick that has to start the event again.
Ending outlast_throttle(const Attempt& attempt) {
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  event.enable();
  if (!await_record(event, abi::record::kThrottle)) return Ending::untried();
  event.take_records();
  return await_record(event, abi::record::kSample) || has_waited(event)
             ? Ending{}
             : Ending::wrong("no sample comes within 300 ms of a throttle");
}

/// IOC_PERIOD has to start an event that the core has stopped, and that the next tick would start.
Ending change_throttled(const Attempt& attempt) {
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  event.enable();
  if (!await_record(event, abi::record::kThrottle, true)) return Ending::untried();
  if (ioctl(event.fd(), PERF_EVENT_IOC_PERIOD, &attempt.attr.sample_period) != 0)
    return Ending::of(false);
  short_sleep();
  event.take_records();
  return Ending::found(event.samples_over(Workload{"brstack", {{"ms", 10}, {"ticks", 3}}}).size(),
                       "the number of samples after IOC_PERIOD on a throttled event");
}

/// Samples that one drain delivers each have their own time. A preemption can lengthen a try.
Ending time_samples(const Attempt& attempt) {
  constexpr uint64_t kLeastSamples = 8;
  std::optional<uint64_t> most;
  for (int turn = 0; turn < 3; ++turn) {
    OwnEvent event(attempt.attr, attempt.own_target());
    if (!event) return Ending::unprepared();
    uint64_t elapsed = 0;
    const OwnEvent::Records samples = event.samples_over([&] {
      const uint64_t began = now();
      run_loop(attempt.setting("value"));
      elapsed = now() - began;
    });
    if (samples.size() < kLeastSamples) continue;
    std::vector<uint64_t> gaps;
    for (size_t i = 1; i < samples.size(); ++i)
      gaps.push_back(above(samples[i].time, samples[i - 1].time));
    std::ranges::sort(gaps);
    most = std::max(most.value_or(0), 100 * gaps[gaps.size() / 2] * samples.size() / elapsed);
  }
  return most ? Ending::found(*most, "the median time between two samples, in percent of the mean,")
              : Ending::untried();
}

}  // namespace

TriedPrograms programs_on_interrupts() {
  return {{"sample-after-flood", sample_after_flood}, {"poll-running", poll_running},
          {"count-undrained", count_undrained},       {"count-interrupts", count_interrupts},
          {"count-throttles", count_throttles},       {"change-throttled", change_throttled},
          {"outlast-throttle", outlast_throttle},     {"time-samples", time_samples}};
}

}  // namespace pmucheck
