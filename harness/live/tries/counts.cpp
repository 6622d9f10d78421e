// Programs that hold a hardware count against a loop of known length, or against a plain counter.

#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include "live/host/tuning.h"
#include "live/tries/own_event.h"
#include "oracle/numbers.h"
#include "scenario/workloads/cpu.h"

namespace pmucheck {
namespace {

/// What an enabled event counts over a loop, in percent of the loop's instructions.
uint64_t percent_of_loop(const OwnEvent& event) {
  const uint64_t before = event.reading().value;
  const uint64_t instructions = run_loop(50'000);
  return whole(100 * share(event.reading().value - before, instructions));
}

Ending count_loop(const Attempt& attempt) {
  const OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::of(false);
  event.enable();
  const uint64_t percent = percent_of_loop(event);
  if (has_waited(event)) return Ending::untried();
  return Ending::found(percent, "the count over a loop, in percent of its instructions,");
}

/// A group that needs more counters than are free, which the driver has to take back.
void schedule_too_many(const Attempt& attempt) {
  constexpr size_t kMostMembers = 16;
  Attr leading = attempt.plain(abi::hardware::kInstructions);
  const Attr member = leading;
  leading.flags |= abi::flag::kDisabled;
  std::vector<OwnEvent> group;
  while (group.size() < kMostMembers && (group.empty() || group.back()))
    group.emplace_back(group.empty() ? leading : member, Target{},
                       group.empty() ? -1 : group[0].fd());
  group[0].enable();
}

/// A driver that stops the whole PMU for one event has to start it again. A context switch would do
/// that too, so no call is followed by one. With `second`, a plain event samples meanwhile.
Ending count_beside(const Attempt& attempt) {
  std::ignore = attempt.settle_on_a_cpu();
  Attr pinned = attempt.plain(abi::hardware::kInstructions);
  pinned.flags |= abi::flag::kPinned;
  const OwnEvent bystander(pinned);
  Attr sampling = attempt.plain(abi::hardware::kCycles);
  sampling.sample_period = 100'000;
  std::optional<OwnEvent> sampler;
  if (attempt.setting("second") != 0) sampler.emplace(sampling);
  std::optional<OwnEvent> event(std::in_place, attempt.attr);
  if (!*event) return Ending::unprepared();
  const auto call = [&](unsigned long request, auto argument) {
    ioctl(event->fd(), request, argument);
  };
  const std::vector<std::pair<const char*, std::function<void()>>> calls = {
      {"IOC_ENABLE", [&] { event->enable(); }},
      {"read(2)", [&] { std::ignore = event->reading(); }},
      {"IOC_RESET", [&] { call(PERF_EVENT_IOC_RESET, 0); }},
      {"IOC_PERIOD", [&] { call(PERF_EVENT_IOC_PERIOD, &attempt.attr.sample_period); }},
      {"the enabling of too large a group", [&] { schedule_too_many(attempt); }},
      {"IOC_DISABLE", [&] { event->disable(); }},
      {"IOC_REFRESH", [&] { call(PERF_EVENT_IOC_REFRESH, 1); }},
      {"close(2)", [&] { event.emplace(attempt.attr); }}};
  std::pair<uint64_t, const char*> least(UINT64_MAX, "");
  for (int round = 0; round < 2; ++round) {
    for (const auto& [name, make_call] : calls) {
      make_call();
      if (const uint64_t percent = percent_of_loop(bystander); percent < least.first)
        least = {percent, name};
    }
  }
  if (!bystander || bystander.reading().enabled == 0) return Ending::untried();
  return Ending::found(least.first, fmt::format("what another event counts of a loop after {}, in "
                                                "percent of its instructions,",
                                                least.second));
}

/// The copy samples cycles, on a PMU that need not be the one that counts them.
Ending count_against_plain(const Attempt& attempt) {
  const Target target = attempt.own_target();
  Attr cycles = attempt.plain(abi::hardware::kCycles);
  cycles.flags = abi::flag::kDisabled;
  const OwnEvent plain(cycles, target);
  OwnEvent event(attempt.attr, target);
  if (!event) return Ending::unprepared();
  plain.enable();
  event.enable();
  work_here({"brstack", {{"ms", 20}}});
  event.disable();
  plain.disable();
  if (!plain || has_waited(plain) || has_waited(event) ||
      records_of(abi::record::kThrottle, event.take_records()) > 0)
    return Ending::untried();
  return Ending::found(whole(100 * share(event.reading().value, plain.reading().value)),
                       "the sampling event's own count, in percent of a plain one of cycles,");
}

/// The copy samples user mode in a group that a counter of the same event leads. A reload that is
/// off by one shows after a hundred periods.
Ending count_against_leader(const Attempt& attempt) {
  std::ignore = attempt.settle_on_a_cpu();
  Attr leading = attempt.member();
  leading.flags = (leading.flags & ~abi::flag::kPreciseMask) | abi::flag::kDisabled;
  Attr sampling = attempt.attr;
  sampling.flags &= ~abi::flag::kDisabled;
  const OwnEvent leader(leading);
  OwnEvent member(sampling, {}, leader.fd());
  if (!leader || !member) return Ending::unprepared();
  leader.enable();
  run_loop(2'000'000);
  leader.disable();
  const Reading count = leader.reading();
  const uint64_t due = count.value / sampling.sample_period;
  const OwnEvent::Records records = member.take_records();
  // A throttle of the whole group writes its record for the leader, which has no ring.
  if (has_waited(leader) || records_of(abi::record::kSample, records) + 2 < due ||
      records_of(abi::record::kThrottle, records) > 0)
    return Ending::untried();
  return Ending::found(distance(count.value, member.reading().value),
                       fmt::format("after {} periods, the difference between the counts of a "
                                   "sampling member and its leader",
                                   due));
}

/// Two events are opened while a CPU is offline, and each is to count there when it has returned.
Ending open_offline(const Attempt& attempt) {
  const std::vector<uint32_t> cpus = allowed_cpus();
  if (cpus.size() < 2) return Ending::untried();
  std::vector<OwnEvent> events;
  try {
    replug_cpu(attempt.host, cpus.back(), [&] {
      while (events.size() < 2) events.emplace_back(attempt.member());
    });
  } catch (const Unavailable&) {
    return Ending::untried();
  }
  confine_to(0, {cpus.back()});
  uint64_t least = UINT64_MAX;
  for (; !events.empty(); events.pop_back()) {
    if (!events.back()) return Ending::untried();
    const uint64_t before = events.back().reading().running;
    least = std::min(least, percent_of_loop(events.back()));
    // The event is of one kind of core, and this CPU may be of another.
    if (events.back().reading().running == before && attempt.host.machine().core_pmus().size() > 1)
      return Ending::untried();
  }
  return Ending::found(least, "the count over a loop on that CPU, in percent of its instructions,");
}

}  // namespace

TriedPrograms programs_on_counts() {
  return {{"count-loop", count_loop},
          {"count-beside", count_beside},
          {"count-against-plain", count_against_plain},
          {"count-against-leader", count_against_leader},
          {"open-offline", open_offline},
          {"shuffle", shuffle_events}};
}

}  // namespace pmucheck
