// Programs on how a driver hands out its counters.

#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "live/executor/worker.h"
#include "live/tries/own_event.h"
#include "oracle/numbers.h"

namespace pmucheck {
namespace {

constexpr size_t kMostCounters = 64;

/// The general counters that this CPU itself reports; 0 if it does not.
uint64_t general_counters([[maybe_unused]] const Attempt& attempt) {
#if defined(__aarch64__)
  // While an event with the format bit rdpmc runs, only a counter that does not exist traps.
  constexpr uint32_t kCycleCounter = 31;
  const OwnEvent readable(attempt.member());
  for (uint32_t counter = 0; counter < kCycleCounter; ++counter) {
    if (!read_pmc(counter)) return counter;
  }
#elif defined(__x86_64__)
  constexpr unsigned kIntelLeaf = 0xa, kAmdLeaf = 0x8000'0022;
  std::array<unsigned, 4> words{};
  const auto has = [&](unsigned leaf) {
    return __get_cpuid(leaf, words.data(), &words[1], &words[2], &words[3]) != 0;
  };
  if (has(kIntelLeaf) && words[0] != 0) return (words[0] >> 8) & 0xff;
  if (has(kAmdLeaf) && (words[0] & 1) != 0) return words[1] & 0xf;
#endif
  return 0;
}

/// A group that fits an empty PMU runs on one.
Ending run_group(const Attempt& attempt, const Fd& leader) {
  if (!pmu_is_free(attempt, attempt.settle_on_a_cpu())) return Ending::untried();
  ioctl(leader.get(), PERF_EVENT_IOC_ENABLE, 0);
  return reading_of(leader).running > 0 ? Ending{}
                                        : Ending::wrong("the group opens, and does not run");
}

/// With `distinct`, each member has a config1 of its own. The last `others` of them have the raw
/// code `other_config`.
Ending add_members(const Attempt& attempt) {
  uint64_t wanted = attempt.setting("value");
  if (attempt.setting("general_counters") != 0) {
    std::ignore = attempt.settle_on_a_cpu();
    const uint64_t counters = general_counters(attempt);
    if (counters == 0) return Ending::untried();
    wanted += counters - 1;
  }
  Attr member = attempt.member();
  const bool software_leads = attempt.setting("software_leader") != 0;
  Attr dummy = dummy_beside(member);
  dummy.flags |= abi::flag::kDisabled;
  if (software_leads || member.has(abi::flag::kPreciseMask))
    member.sample_period = attempt.attr.sample_period;
  if (attempt.setting("members_disabled") != 0) member.flags |= abi::flag::kDisabled;
  Attr leading = software_leads ? dummy : attempt.attr;
  if (attempt.setting("runs") != 0) leading.read_format = kCountAndTimes;
  const Fd leader = try_open(leading, attempt.target);
  if (!leader) return Ending::unprepared();
  std::vector<Fd> members;
  while (members.size() < wanted) {
    member.config1 += attempt.setting("distinct");
    if (members.size() + attempt.setting("others") >= wanted)
      member.config = attempt.setting("other_config");
    if (!members.emplace_back(try_open(member, attempt.target, leader.get())))
      return Ending::of(false);
  }
  return attempt.setting("runs") != 0 ? run_group(attempt, leader) : Ending{};
}

/// Opens pinned copies on this task until one finds no counter, and leaves that one last.
std::vector<OwnEvent> pin_until_full(Attr attr, size_t most = kMostCounters) {
  attr.flags = (attr.flags & ~abi::flag::kDisabled) | abi::flag::kPinned;
  std::vector<OwnEvent> pinned;
  while (pinned.size() < most && pinned.emplace_back(attr) && pinned.back().reading().enabled > 0)
    continue;
  return pinned;
}

/// The largest group that opens is held against the number of events that run side by side.
Ending fill_group(const Attempt& attempt) {
  if (!pmu_is_free(attempt, attempt.settle_on_a_cpu())) return Ending::untried();
  const uint64_t fitting = pin_until_full(attempt.member()).size() - 1;
  std::vector<OwnEvent> group;
  while (group.size() < kMostCounters &&
         group.emplace_back(attempt.member(), Target{}, group.empty() ? -1 : group[0].fd()))
    continue;
  const uint64_t taken = group.size() - 1;
  return Ending::found(distance(taken, fitting),
                       fmt::format("the difference between the largest group ({}) and the most "
                                   "events that run at once ({})",
                                   taken, fitting));
}

/// Pinned copies take every counter that they can, and each is to sample what it counts.
Ending sample_on_each(const Attempt& attempt) {
  constexpr uint64_t kLeastPeriods = 8, kMostSamplers = 12;
  std::ignore = attempt.settle_on_a_cpu();
  std::vector<OwnEvent> events = pin_until_full(attempt.attr, kMostSamplers);
  work_here({"brstack", {{"ms", 10}}});
  for (const OwnEvent& event : events) event.disable();
  std::optional<uint64_t> worst;
  for (OwnEvent& event : events) {
    const uint64_t due = event.reading().value / attempt.attr.sample_period;
    const OwnEvent::Records records = event.take_records();
    if (due >= kLeastPeriods && records_of(abi::record::kThrottle, records) == 0)
      worst = std::max(worst.value_or(0),
                       100 * distance(records_of(abi::record::kSample, records), due) / due);
  }
  return worst ? Ending::found(*worst,
                               "the most by which one event's samples miss its count, in percent,")
               : Ending::untried();
}

/// The copy takes two counters. It comes after one, two and three events that take one.
Ending mix_widths(const Attempt& attempt) {
  if (!pmu_is_free(attempt, attempt.settle_on_a_cpu())) return Ending::untried();
  const Attr narrow = attempt.plain(abi::hardware::kInstructions);
  const uint64_t before = pin_until_full(narrow).size();
  for (size_t first = 1; first <= 3; ++first) {
    std::vector<OwnEvent> events;
    while (events.size() < first) events.emplace_back(narrow);
    if (!events.emplace_back(attempt.member())) return Ending::unprepared();
  }
  return Ending::found(above(before, pin_until_full(narrow).size()),
                       "the number of counters that the CPU has lost");
}

/// The members of a group start and stop together, at each switch too.
Ending compare_members(const Attempt& attempt) {
  std::ignore = attempt.settle_on_a_cpu();
  const OwnEvent leader(attempt.attr);
  const OwnEvent member(attempt.member(), {}, leader.fd());
  if (!leader || !member) return Ending::unprepared();
  leader.enable();
  work_here({"sleep", {{"count", 10}, {"us", 200}}});
  leader.disable();
  return Ending::found(distance(leader.reading().value, member.reading().value),
                       "the difference between the counts of two like members");
}

/// An event that follows this task can wait for a busy PMU, unless one that is bound to the CPU
/// then runs.
Ending run_on_each_cpu(const Attempt& attempt) {
  const Pmu* pmu = attempt.host.find_pmu(attempt.pmu);
  const auto runs = [](const OwnEvent& event) {
    const uint64_t before = event.reading().running;
    event.enable();
    work_here({"loop", {{"count", 20'000}}});
    event.disable();
    return event.reading().running > before;
  };
  const OwnEvent following(attempt.attr);
  if (!following) return Ending::unprepared();
  for (const uint32_t cpu : pmu == nullptr || pmu->cpus.empty() ? allowed_cpus() : pmu->cpus) {
    if (!try_confining(0, {cpu}) || runs(following)) continue;
    if (const OwnEvent bound(attempt.attr, {0, static_cast<int>(cpu)}); bound && runs(bound))
      return Ending::wrong(fmt::format(
          "on CPU {} an event that follows its task does not run, and one for that CPU does", cpu));
  }
  return {};
}

/// On a hybrid CPU an event has no place on another kind of core, or in a group of that kind.
Ending cross_cores(const Attempt& attempt) {
  const Attr own = attempt.plain(abi::hardware::kInstructions);
  Ending ending = Ending::untried();
  for (const Pmu& other : attempt.host.machine().core_pmus()) {
    if (other.name == attempt.pmu || other.cpus.empty()) continue;
    Attr foreign = own;
    foreign.config = uint64_t{other.type} << 32 | abi::hardware::kInstructions;
    const OwnEvent event(own);
    if (!event) return Ending::unprepared();
    if (try_open(own, {-1, static_cast<int>(other.cpus[0])}))
      return Ending::wrong(fmt::format("the event opens on a CPU of {}", other.name));
    if (try_open(foreign, {}, event.fd()))
      return Ending::wrong(fmt::format("an event of {} joins its group", other.name));
    if (!try_confining(0, other.cpus)) continue;
    const uint64_t before = event.reading().value;
    work_here({"loop", {{"count", 100'000}}});
    if (event.reading().value != before)
      return Ending::wrong(fmt::format("the event counts on a CPU of {}", other.name));
    ending = {};
  }
  return ending;
}

/// A driver that keeps a counter each time that the event leaves the PMU soon has none left.
Ending reschedule(const Attempt& attempt) {
  constexpr int kTurns = 40;
  std::ignore = attempt.settle_on_a_cpu();
  Attr attr = attempt.member();
  attr.flags |= abi::flag::kPinned;
  for (int turn = 0; turn < kTurns; ++turn) {
    const OwnEvent copy(attr);
    if (!copy) return Ending::unprepared();
    if (copy.reading().enabled > 0) continue;
    if (turn == 0) return Ending::untried();
    return Ending::wrong(fmt::format(
        "after {} such events were opened and closed, a pinned one finds no counter", turn));
  }
  return {};
}

Ending poll_evicted(const Attempt& attempt) {
  std::ignore = attempt.settle_on_a_cpu();
  const std::vector<OwnEvent> pinned = pin_until_full(attempt.member());
  if (!pinned.back()) return Ending::unprepared();
  if (pinned.size() == kMostCounters) return Ending::untried();
  // An event without a ring always gives POLLHUP.
  const Mapping ring(2 * page_size(), MAP_SHARED, pinned.back().fd());
  if (!ring) return Ending::unprepared();
  pollfd watched{pinned.back().fd(), POLLIN, 0};
  if (poll(&watched, 1, 0) > 0 && (watched.revents & (POLLERR | POLLHUP)) != 0) return {};
  return Ending::wrong("a pinned event has found no counter, and poll(2) does not say so");
}

}  // namespace

TriedPrograms programs_on_counters() {
  return {{"add-members", add_members},         {"fill-group", fill_group},
          {"mix-widths", mix_widths},           {"compare-members", compare_members},
          {"run-on-each-cpu", run_on_each_cpu}, {"reschedule", reschedule},
          {"poll-evicted", poll_evicted},       {"churn", churn_events},
          {"sample-on-each", sample_on_each},   {"cross-cores", cross_cores}};
}

}  // namespace pmucheck
