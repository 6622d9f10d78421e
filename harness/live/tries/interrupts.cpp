// Programs on when a PMU's interrupts come, and on what the kernel does if they come too often.

#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <sstream>

#include "live/tries/own_event.h"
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

/// A context switch drains the PMU's buffer too, so this takes the least of several tries.
Ending count_undrained(const Attempt& attempt) {
  constexpr uint64_t kLeastSamples = 8;
  std::optional<uint64_t> least;
  for (int turn = 0; turn < 4; ++turn) {
    OwnEvent event(attempt.attr, attempt.own_target());
    if (!event) return Ending::unprepared();
    uint64_t early = 0;
    const uint64_t late = event
                              .samples_over([&] {
                                run_loop(attempt.setting("value"));
                                early = event.take_samples().size();
                              })
                              .size();
    if (early + late >= kLeastSamples)
      least = std::min(least.value_or(UINT64_MAX), 100 * early / (early + late));
  }
  return least ? Ending::found(*least, "the percentage of samples that come before the stop")
               : Ending::untried();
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

/// IOC_PERIOD has to start an event that the core has stopped, and that the next tick would start.
Ending change_throttled(const Attempt& attempt) {
  constexpr uint64_t kPatience = 300'000'000;
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  event.enable();
  const uint64_t deadline = now() + kPatience;
  for (bool is_throttled = false; !is_throttled;) {
    if (now() > deadline) return Ending::untried();
    run_loop(5000);
    const OwnEvent::Records records = event.take_records();
    is_throttled =
        records_of(abi::record::kThrottle, records) > records_of(abi::record::kUnthrottle, records);
  }
  if (ioctl(event.fd(), PERF_EVENT_IOC_PERIOD, &attempt.attr.sample_period) != 0)
    return Ending::of(false);
  nap();
  event.take_records();
  return Ending::found(event.samples_over(Workload{"brstack", {{"ms", 10}, {"ticks", 3}}}).size(),
                       "the number of samples after IOC_PERIOD on a throttled event");
}

}  // namespace

TriedPrograms programs_on_interrupts() {
  return {{"sample-after-flood", sample_after_flood}, {"poll-running", poll_running},
          {"count-undrained", count_undrained},       {"count-interrupts", count_interrupts},
          {"count-throttles", count_throttles},       {"change-throttled", change_throttled}};
}

}  // namespace pmucheck
